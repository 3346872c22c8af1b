"""What the main branch has done to names since the base, as far as that meets one of our files.

The main branch may have changed thousands of files. Only those are parsed that hold a name which we rely on, that
mention one which we take away, or that lie beside something which we add.
"""

from collections.abc import Collection, Mapping
from typing import TypeVar

from connectors.git.diff.renames import Renames
from connectors.git.keyed_hashes import as_text
from connectors.git.languages.table import language_name
from connectors.git.manifests.paths import lists_requirements, project_of
from connectors.git.names.comparison import Comparison
from connectors.git.names.keys import Keys
from connectors.git.names.references import References
from connectors.git.names.relevance import has_names, may_hold, words_in
from connectors.git.names.takings import placed
from connectors.git.names.trees import Store, Tree
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.names import MAX_GAINED, MAX_NAMES, Added, Gained, Names, Taken, Use, split_keys

MAX_SEARCHED = 5_000
MAX_PARSED = 200

T = TypeVar("T")


class MainNames:
    def __init__(self, store: Store, keys: Keys, base: str, tip: str, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._store = store
        self._keys = keys
        changed = [entry for entry in entries.values() if not entry.unchanged and has_names(entry.path)]
        self._paired = Renames(store.contents).pair(changed)
        before = Tree(store, base, {path: entry.old for path, entry in entries.items()})
        self._comparison = Comparison(before, Tree(store, tip, {}), self._paired, keys)
        self._edits: dict[Entry, list[scratch_diff.Edit]] = {}
        self._uses: dict[Entry, tuple[Use, ...]] = {}
        self._adds: dict[Entry, list[Added]] = {}
        self._takes: dict[tuple[Entry, frozenset[str]], list[Taken]] = {}
        self._mentioning: dict[tuple[str | None, str], list[Entry]] = {}

    def meeting(self, path: str, ours: Names) -> tuple[Gained, ...]:
        takes = self._taking(ours)
        uses = self._using(path, {one.key for one in ours.takes if one.how != "kept"}, words_in(ours.takes))
        adds = self._adding(path, {one.key for one in ours.adds})
        found = (
            Gained(as_text(one.path), _fitted(takes.get(one)), _fitted(uses.get(one)), _fitted(adds.get(one)))
            for one in dict.fromkeys((*takes, *uses, *adds))
        )
        return tuple(found)[:MAX_GAINED]

    def _taking(self, ours: Names) -> dict[Entry, list[Taken]]:
        wanted = frozenset(key for use in ours.uses for key in split_keys(use.keys))
        places = {*split_keys(ours.places)}
        if len(self._takes) > MAX_SEARCHED:
            self._takes = {}
        found = {}
        for entry in self._paired if places else ():
            if entry.old and may_hold(entry.old.path, places, self._keys):
                if (entry, wanted) not in self._takes:
                    changes = self._comparison.effect(entry, wanted.__contains__).changes
                    changes = [one for one in changes if one.taken.key in wanted]
                    edits = self._diffed([entry])[entry] if any(one.old_line for one in changes) else []
                    self._takes[entry, wanted] = [placed(one, edits) for one in changes]
                if takes := self._takes[entry, wanted]:
                    found[entry] = takes
        return found if any(one.how != "kept" for some in found.values() for one in some) else {}

    def _using(self, path: str, taken: set[str], words: Collection[str]) -> dict[Entry, list[Use]]:
        near = [*dict.fromkeys(entry for word in sorted(words) for entry in self._with(language_name(path), word))]
        new = [entry for entry in near[:MAX_PARSED] if entry not in self._uses]
        edits = self._diffed(new)
        for entry in new:
            lines = {line for edit in edits[entry] for line in range(edit.new_start, edit.new_end)}
            self._uses[entry] = self._comparison.relied_on(entry, lines, References()).uses
        found = {
            entry: [use for use in self._uses[entry] if not taken.isdisjoint(split_keys(use.keys))]
            for entry in near[:MAX_PARSED]
        }
        return {entry: uses for entry, uses in found.items() if uses}

    def _adding(self, path: str, added: set[str]) -> dict[Entry, list[Added]]:
        found = {}
        for entry in self._paired if added else ():
            is_alike = lists_requirements(entry.path) == lists_requirements(path)
            if entry.new and is_alike and project_of(entry.path) == project_of(path):
                if entry not in self._adds:
                    self._adds[entry] = self._comparison.effect(entry, lambda key: False).adds
                if adds := [one for one in self._adds[entry] if one.key in added]:
                    found[entry] = adds
        return found

    def _with(self, language: str | None, word: str) -> list[Entry]:
        if (language, word) not in self._mentioning:
            same = [entry for entry in self._paired if language_name(entry.path) == language][:MAX_SEARCHED]
            self._mentioning[language, word] = [one for one in same if one.new and self._store.may_have(one.new, word)]
        return self._mentioning[language, word]

    def _diffed(self, entries: list[Entry]) -> Mapping[Entry, list[scratch_diff.Edit]]:
        new = [entry for entry in entries if entry not in self._edits]
        pairs = [(self._store.text(one.old) or b"", self._store.text(one.new) or b"") for one in new]
        self._edits.update(zip(new, scratch_diff.edits(pairs, self._store.contents.settings.algorithm), strict=True))
        return self._edits


def _fitted(some: list[T] | None) -> tuple[T, ...]:
    return tuple(some or ())[:MAX_NAMES]
