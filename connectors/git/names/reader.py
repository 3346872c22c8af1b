"""Gives the changed files of one piece of work their names, and on a save works out only what that can have changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from connectors.git.diff.describe import Describer
from connectors.git.diff.listing import Listing
from connectors.git.languages.table import language_name
from connectors.git.names.keys import NameKeys
from connectors.git.names.relevance import has_names
from connectors.git.names.remembered import Known, Remembered
from connectors.git.names.trees import Store, Tree
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.names import MAX_NAMES, Gained, Names
from schemas.domain.work import FileChange

if TYPE_CHECKING:
    from connectors.git.names.comparison import Comparison, Effect
    from connectors.git.names.gained import MainNames

MAX_USING = 300
"""Of the changed files, as many have their new lines read."""

_NONE = Names()


class NameReader:
    """With `languages`, new lines are read only in those."""

    def __init__(self, describer: Describer, listing: Listing, tip: str | None) -> None:
        self.is_on = self.meets_main = True
        self.languages: Collection[str | None] | None = None
        self.store = Store(describer.contents, describer.config.ignores)
        self._keys = NameKeys(describer.keyed)
        self._listing = listing
        self._tip = tip or listing.base
        self._config = describer.config
        self._main: MainNames | None = None
        self.remembered = Remembered()

    def effects(self, entries: Sequence[Entry]) -> "dict[Entry, Effect]":
        """Of all the work's files, before any of them is described."""
        if not (relevant := [entry for entry in entries if has_names(entry.path)]):
            return {}
        with self.store.contents:
            comparison = self._compared(entries, {})
            return {entry: comparison.effect(entry) for entry in relevant}

    def is_read(self, entry: Entry) -> bool:
        """Whether its new lines matter."""
        language = language_name(entry.path)
        return bool(entry.new and language and (self.languages is None or language in self.languages))

    def named(
        self,
        files: Mapping[Entry, FileChange],
        entries: Sequence[Entry],
        landed: Mapping[str, Entry],
        main: Mapping[str, Entry],
    ) -> list[FileChange]:
        """`files` are some of the `entries`. `landed` has what is left of those that the main branch has part of."""
        if not (self.is_on and any(has_names(entry.path) for entry in files)):
            return [*files.values()]
        comparison = self._compared(entries, landed)
        self.remembered.catch_up(comparison, self._config, main)
        self.remembered.keep_only({entry.path for entry in files})
        has_moved = self.meets_main and any(map(has_names, main))
        found = []
        for place, (entry, file) in enumerate(files.items()):
            names = _NONE
            if has_names(entry.path) and file.status != "undone":
                names = self._own(comparison, entry, file, place < MAX_USING and self.is_read(entry))
            if has_moved and names != _NONE and (gained := self._gained(entry.path, names, main)):
                names = replace(names, main=gained)
            found.append(file if names == _NONE else replace(file, names=names))
        return found

    def _compared(self, entries: Sequence[Entry], landed: Mapping[str, Entry]) -> "Comparison":
        from connectors.git.names.comparison import Comparison

        base = self._listing.base
        before = Tree(self.store, base, {path: entry.old for path, entry in landed.items()})
        after = Tree(self.store, base, {path: entry.new for path, entry in self._listing.entries.items()})
        return Comparison(before, after, [landed.get(one.path, one) for one in entries], self._keys)

    def _own(self, comparison: "Comparison", entry: Entry, file: FileChange, is_read: bool) -> Names:
        stamp = entry.old, file.digest, len(file.hunks), is_read
        known = self.remembered.known.get(entry.path)
        if known is None or known.stamp != stamp:
            comparison.after.seen, comparison.after.unparsed = set(), set()
            names = self._read(comparison, entry, file, is_read)
            known = self.remembered.known[entry.path] = Known(stamp, names, frozenset(comparison.after.seen))
        return known.names

    def _read(self, comparison: "Comparison", entry: Entry, file: FileChange, is_read: bool) -> Names:
        from connectors.git.names.references import References
        from connectors.git.names.takings import placed

        changes, adds, unparsed = comparison.effect(entry)
        if unparsed:
            return Names(places=self._keys.place(entry.path), unparsed=True)
        lines = {line for hunk in file.hunks if is_read for line in range(hunk.new_start, hunk.new_end)}
        references = self.remembered.references.setdefault(entry.path, References())
        uses, places = comparison.relied_on(entry, lines, references)
        # What is kept goes first, since it is what prevents false alarms.
        takes = sorted((placed(one, file.hunks) for one in changes), key=lambda one: one.how != "kept")
        is_doubtful = any(map(comparison.is_half_typed, [*comparison.after.unparsed]))
        return Names(tuple(takes[:MAX_NAMES]), uses, tuple(adds[:MAX_NAMES]), places, doubtful=is_doubtful)

    def _gained(self, path: str, names: Names, main: Mapping[str, Entry]) -> tuple[Gained, ...]:
        known = self.remembered.gained.get(path)
        if known is None or known[0] != names:
            from connectors.git.names.gained import MainNames

            if self._main is None or self._main.entries != main:
                self._main = MainNames(self.store, self._keys, self._listing.base, self._tip, main)
            known = self.remembered.gained[path] = names, self._main.meeting(path, names)
        return known[1]
