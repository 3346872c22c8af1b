"""Picks out the changes that could meet another party's, so that only those files need be read."""

from collections.abc import Iterable

from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.work import as_spelled_anywhere, parents

Moves = list[tuple[str, str]]


class Reach:
    """The paths that a party touches, the directories that it adds to, and those that it renamed."""

    def __init__(self, entries: Iterable[Entry], moves: Moves) -> None:
        self.paths: set[str] = set()
        self.grown: set[str] = set()
        self.arrivals: set[str] = set()
        self.moved = {old for old, _ in moves}
        for entry in entries:
            self.paths |= entry.paths
            if entry.new and entry.changes_place:
                self.grown.update(parents(entry.new.path))
                self.arrivals.add(as_spelled_anywhere(entry.new.path))
        self.directories = {parent for path in self.paths for parent in parents(path)}

    def meets(self, entry: Entry, moves: Moves) -> bool:
        """`moves` are the directories renamed by the entry's own party."""
        for path in entry.paths:
            if path in self.paths or path in self.directories or not self.paths.isdisjoint(parents(path)):
                return True
        if not entry.changes_place:
            return False
        if entry.new and not self.moved.isdisjoint(parents(entry.new.path)):
            return True
        if entry.new and as_spelled_anywhere(entry.new.path) in self.arrivals:
            return True
        left = parents(entry.old.path) if entry.old else []
        return any(old in self.grown and old in left for old, _ in moves)

    def may_meet(self, deleted: Entry) -> bool:
        """Whether a deleted file could meet this party, should it turn out to have been renamed."""
        return self.meets(deleted, []) or not self.grown.isdisjoint(parents(deleted.path))
