"""Gives the changed files of one piece of work their names, and on a save works out only what that can have changed."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from connectors.git.diff.describe import Describer
from connectors.git.diff.listing import Listing
from connectors.git.languages.table import language_name
from connectors.git.names.keys import Keys
from connectors.git.names.relevance import has_names
from connectors.git.names.trees import Store, Tree
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.names import MAX_NAMES, Names
from schemas.domain.work import FileChange

if TYPE_CHECKING:
    from connectors.git.names.comparison import Comparison, Effect
    from connectors.git.names.gained import MainNames
    from connectors.git.names.references import References

MAX_USING = 300
"""Of the changed files, as many have their new lines read."""


class _Known(NamedTuple):
    """`seen` are the files and folders that the answer came from."""

    file: FileChange
    named: FileChange
    seen: frozenset[str]


class NameReader:
    """With `languages`, new lines are read only in those."""

    def __init__(self, describer: Describer, listing: Listing, tip: str | None) -> None:
        self.is_on = self.meets_main = True
        self.languages: Collection[str | None] | None = None
        self.store = Store(describer.contents, describer.config.ignores)
        self._keys = Keys(describer.keyed)
        self._listing = listing
        self._tip = tip or listing.base
        self._comparison: Comparison | None = None
        self._main: MainNames | None = None
        self._known: dict[Entry, _Known] = {}
        self._references: dict[str, References] = {}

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
        if self._main and self._main.entries != main:
            self._main = None
            self._known = {}
        known = self._known
        self._known = {}
        for place, (entry, file) in enumerate(files.items()):
            if entry in known and known[entry].file == file:
                self._known[entry] = known[entry]
            elif has_names(entry.path) and file.status != "undone":
                is_read = place < MAX_USING and self.is_read(entry)
                self._known[entry] = self._read(comparison, entry, file, is_read, main)
        self._references = {
            entry.path: self._references[entry.path] for entry in files if entry.path in self._references
        }
        return [self._known[entry].named if entry in self._known else file for entry, file in files.items()]

    def _compared(self, entries: Sequence[Entry], landed: Mapping[str, Entry]) -> "Comparison":
        from connectors.git.names.comparison import Comparison

        base = self._listing.base
        before = Tree(self.store, base, {path: entry.old for path, entry in landed.items()})
        after = Tree(self.store, base, {path: entry.new for path, entry in self._listing.entries.items()})
        last = self._comparison
        self._comparison = Comparison(before, after, [landed.get(one.path, one) for one in entries], self._keys)
        if last and self._known:
            self._forget(last, self._comparison)
        return self._comparison

    def _forget(self, last: "Comparison", now: "Comparison") -> None:
        """The answers that came from a file which now declares something else. A new file may answer any import."""
        paths = {path for path, _ in last.after.changed.items() ^ now.after.changed.items()}
        versions = {path: (last.after.version(path), now.after.version(path)) for path in paths}
        if last.before.changed != now.before.changed or not all(map(all, versions.values())):
            self._known = {}
        for path, pair in versions.items():
            marks = {path, f"{path.rpartition('/')[0]}/", ""}
            reliant = [entry for entry, one in self._known.items() if entry.path != path and marks & one.seen]
            if reliant and not now.declare_the_same(*pair):
                for entry in reliant:
                    del self._known[entry]

    def _read(
        self, comparison: "Comparison", entry: Entry, file: FileChange, is_read: bool, main: Mapping[str, Entry]
    ) -> _Known:
        from connectors.git.names.references import References
        from connectors.git.names.takings import placed

        after = comparison.after
        after.seen, after.unparsed = set(), set()
        changes, adds, unparsed = comparison.effect(entry)
        if unparsed:
            return _Known(
                file, replace(file, names=Names(places=self._keys.place(entry.path), unparsed=True)), frozenset()
            )
        lines = {line for hunk in file.hunks if is_read for line in range(hunk.new_start, hunk.new_end)}
        uses, places = comparison.relied_on(entry, lines, self._references.setdefault(entry.path, References()))
        # What is kept goes first, since it is what prevents false alarms.
        takes = sorted((placed(one, file.hunks) for one in changes), key=lambda one: one.how != "kept")
        is_doubtful = any(map(comparison.is_half_typed, [*after.unparsed]))
        names = Names(tuple(takes[:MAX_NAMES]), uses, tuple(adds[:MAX_NAMES]), places, doubtful=is_doubtful)
        seen = frozenset(after.seen)
        if names == Names():
            return _Known(file, file, seen)
        if self.meets_main and any(map(has_names, main)):
            from connectors.git.names.gained import MainNames

            self._main = self._main or MainNames(self.store, self._keys, self._listing.base, self._tip, main)
            names = replace(names, main=self._main.meeting(entry.path, names))
        return _Known(file, replace(file, names=names), seen)
