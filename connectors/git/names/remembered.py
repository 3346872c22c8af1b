"""The names that were worked out for a checkout's files, kept for as long as what they came from has not changed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from connectors.git.plumbing.raw_diff import Entry, Version
from schemas.domain.names import Gained, Names

if TYPE_CHECKING:
    from connectors.git.names.comparison import Comparison
    from connectors.git.names.references import References


class Known(NamedTuple):
    """`stamp` stands for the file's own change, and `seen` are the other files and folders that were read."""

    stamp: object
    names: Names
    seen: frozenset[str]


class Remembered:
    """By path. It may outlive its reader, since a sidecar makes a new one whenever git moves, and now and then."""

    def __init__(self) -> None:
        self.known: dict[str, Known] = {}
        self.gained: dict[str, tuple[Names, tuple[Gained, ...]]] = {}
        self.references: dict[str, References] = {}
        self._start: object = None
        self._main: object = None
        self._changed: Mapping[str, Version | None] = {}

    def catch_up(self, now: "Comparison", settings: object, main: Mapping[str, Entry]) -> None:
        """Forgets what came from a file which now declares something else. A new file may answer any import."""
        start = now.before.commit, now.before.changed, settings
        if (start, main) != (self._start, self._main):
            self.gained = {}
        if start != self._start:
            self.known = {}
        last = self._changed
        self._start, self._main, self._changed = start, main, now.after.changed
        for path in {path for path, _ in last.items() ^ self._changed.items()} if self.known else ():
            old, new = last[path] if path in last else now.after.stored(path), now.after.version(path)
            if not (old and new):
                self.known = {}
            elif old.blob != new.blob:
                marks = {path, f"{path.rpartition('/')[0]}/", ""}
                reliant = [other for other, one in self.known.items() if other != path and marks & one.seen]
                if reliant and not now.declare_the_same(old, new):
                    self.known = {other: one for other, one in self.known.items() if other not in reliant}

    def keep_only(self, paths: set[str]) -> None:
        for kept in (self.known, self.gained, self.references):
            for path in kept.keys() - paths:
                del kept[path]
