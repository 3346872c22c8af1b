"""What the main branch has done to names since the base, as far as that meets one of our files.

The main branch may have changed thousands of files. Only those are parsed that hold a name which we rely on, that
mention one which we take away, or that lie beside something which we add.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

from connectors.git.diff.renames import Renames
from connectors.git.keyed_hashes import as_text
from connectors.git.languages.table import language_name
from connectors.git.names.comparison import Comparison
from connectors.git.names.keys import NameKeys
from connectors.git.names.references import References
from connectors.git.names.relevance import adding_to, has_names, places_of, words_in
from connectors.git.names.takings import placed
from connectors.git.names.trees import Store, Tree
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.names import MAX_GAINED, MAX_NAMES, Added, Gained, Names, Taken, Use, split_keys

MAX_SEARCHED = 5_000
MAX_PARSED = 200

T = TypeVar("T")


class MainNames:
    def __init__(self, store: Store, keys: NameKeys, base: str, tip: str, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._store = store
        self._keys = keys
        self._changed = [entry for entry in entries.values() if not entry.unchanged and has_names(entry.path)]
        self._trees = Tree(store, base, {path: entry.old for path, entry in entries.items()}), Tree(store, tip, {})
        self._in_place = Comparison(*self._trees, self._changed, keys)
        self._near: dict[str, list[Entry]] = {}
        for entry in self._changed:
            for place in (*places_of(entry.path, keys), adding_to(entry.path)):
                self._near.setdefault(place, []).append(entry)
        self._edits: dict[Entry, list[scratch_diff.Edit]] = {}
        self._uses: dict[Entry, tuple[Use, ...]] = {}
        self._adds: dict[Entry, list[Added]] = {}
        self._mentioning: dict[tuple[str | None, str], list[Entry]] = {}

    def meeting(self, path: str, ours: Names) -> tuple[Gained, ...]:
        takes, uses, adds = self._taking(ours), self._using(path, ours), self._adding(path, ours)
        found = (
            Gained(as_text(one.path), _fitted(takes.get(one)), _fitted(uses.get(one)), _fitted(adds.get(one)))
            for one in dict.fromkeys((*takes, *uses, *adds))
        )
        return tuple(found)[:MAX_GAINED]

    def _taking(self, ours: Names) -> dict[Entry, list[Taken]]:
        wanted = {key for use in ours.uses for key in split_keys(use.keys + use.through)}
        near = (entry for place in split_keys(ours.places) for entry in self._near.get(place, ()) if entry.old)
        found = {}
        for entry in self._with_renames(near):
            changes = self._comparison(entry).effect(entry, wanted.__contains__).changes
            if changes := [one for one in changes if one.taken.key in wanted]:
                edits = self._diffed([entry])[entry] if any(one.old_line for one in changes) else []
                found[entry] = [placed(one, edits) for one in changes]
        return found if any(one.how != "kept" for some in found.values() for one in some) else {}

    def _using(self, path: str, ours: Names) -> dict[Entry, list[Use]]:
        words = sorted(words_in(ours.takes))
        near = self._with_renames(entry for word in words for entry in self._with(language_name(path), word))
        new = [entry for entry in near if entry not in self._uses]
        edits = self._diffed(new)
        for entry in new:
            lines = {line for edit in edits[entry] for line in range(edit.new_start, edit.new_end)}
            self._uses[entry] = self._comparison(entry).relied_on(entry, lines, References()).uses
        taken = {one.key for one in ours.takes if one.how != "kept"}
        found = {entry: [use for use in self._uses[entry] if taken & {*split_keys(use.keys)}] for entry in near}
        return {entry: uses for entry, uses in found.items() if uses}

    def _adding(self, path: str, ours: Names) -> dict[Entry, list[Added]]:
        added = {one.key for one in ours.adds}
        found = {}
        for entry in self._with_renames(one for one in self._near.get(adding_to(path), ()) if added and one.new):
            if entry not in self._adds:
                self._adds[entry] = self._comparison(entry).effect(entry, lambda key: False).adds
            if adds := [one for one in self._adds[entry] if one.key in added]:
                found[entry] = adds
        return found

    def _with(self, language: str | None, word: str) -> list[Entry]:
        if (language, word) not in self._mentioning:
            same = [entry for entry in self._changed if language_name(entry.path) == language][:MAX_SEARCHED]
            self._mentioning[language, word] = [one for one in same if one.new and self._store.may_have(one.new, word)]
        return self._mentioning[language, word]

    def _with_renames(self, entries: Iterable[Entry]) -> list[Entry]:
        """Looking for renames is slow, so it waits until an added or deleted file matters."""
        paired = (self._paired[entry.path] if entry.changes_place else entry for entry in entries)
        return [*dict.fromkeys(paired)][:MAX_PARSED]

    @cached_property
    def _paired(self) -> dict[str, Entry]:
        return {path: entry for entry in Renames(self._store.contents).pair(self._changed) for path in entry.paths}

    @cached_property
    def _across_places(self) -> Comparison:
        return Comparison(*self._trees, [*dict.fromkeys(self._paired.values())], self._keys)

    def _comparison(self, entry: Entry) -> Comparison:
        return self._across_places if entry.changes_place else self._in_place

    def _diffed(self, entries: list[Entry]) -> Mapping[Entry, list[scratch_diff.Edit]]:
        new = [entry for entry in entries if entry not in self._edits]
        pairs = [(self._store.text(one.old) or b"", self._store.text(one.new) or b"") for one in new]
        self._edits.update(zip(new, scratch_diff.edits(pairs, self._store.contents.settings.algorithm), strict=True))
        return self._edits


def _fitted(some: list[T] | None) -> tuple[T, ...]:
    return tuple(some or ())[:MAX_NAMES]
