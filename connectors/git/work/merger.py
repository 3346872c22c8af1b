"""Commits and merges several checkouts in one sandbox, and never asks git the same thing twice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from connectors.git.plumbing.raw_diff import SUBMODULE, is_attributes_file
from connectors.git.plumbing.sandbox import Draft, Merged, Sandbox
from connectors.git.work.reader import Reader
from connectors.git.work.snapshots import Snapshot

MOST_COMMITS = 100
MOST_BYTES = 32 * 2**20

Merge = tuple[Reader, str]
"""A checkout, and a commit that it merges."""


class _Committed(NamedTuple):
    """`state` is all that the commit was made from."""

    state: object
    commit: str
    unjudged: set[str]


class Merger:
    """Its answers hold for as long as the attributes and the settings stay as they are."""

    def __init__(self, readers: Sequence[Reader]) -> None:
        borrowed = [reader.sandbox().objects for reader in readers if reader.has_merged_base]
        self.sandbox = Sandbox([reader.location for reader in readers], readers[0].contents.settings, borrowed)
        self._acting = readers[0]
        self._committed: dict[Reader, _Committed] = {}
        self._landed: dict[tuple[str, str, str], str] = {}
        self._merged: dict[tuple[Reader, str, str], Merged | None] = {}
        self._commits = 0

    @property
    def is_full(self) -> bool:
        """Every save leaves its objects behind, in a pack that git has to open from then on."""
        return self._commits > MOST_COMMITS or self.sandbox.imported_bytes > MOST_BYTES

    def commit(self, wanted: Mapping[Reader, Collection[str]]) -> dict[Reader, str]:
        """Each one's work as it stands. `wanted` are the paths that could collide."""
        states = {reader: ({**reader.listing.entries}, {*paths}) for reader, paths in wanted.items()}
        known = {reader: one.state for reader, one in self._committed.items()}
        new = {reader: Snapshot(reader, wanted[reader]) for reader in wanted if known.get(reader) != states[reader]}
        commits = self.sandbox.commit([snapshot.draft() for snapshot in new.values()])
        self._commits += len(commits)
        for (reader, snapshot), commit in zip(new.items(), commits, strict=True):
            self._committed[reader] = _Committed(states[reader], commit, snapshot.unjudged)
        return {reader: self._committed[reader].commit for reader in wanted}

    def unjudged(self, reader: Reader) -> set[str]:
        """The paths for which its last commit has only a stand-in."""
        return self._committed[reader].unjudged

    def land(self, landings: Sequence[tuple[str, str, str]]) -> list[str]:
        """A merge commit for each two parents and tree."""
        new = [landing for landing in landings if landing not in self._landed]
        self._landed |= zip(new, self.sandbox.commit([Draft(one[:2], one[2]) for one in new]), strict=True)
        return [self._landed[landing] for landing in landings]

    def merge(self, merges: Iterable[Merge]) -> dict[Merge, Merged | None]:
        """Into each one's last commit, with one process for all the checkouts in which git behaves alike."""
        alike = defaultdict[object, list[Merge]](list)
        habits_of = {reader: habits(reader) for reader in self._committed}
        for merge in dict.fromkeys(merges):
            alike[habits_of[merge[0]]].append(merge)
        found: dict[Merge, Merged | None] = {}
        for some in alike.values():
            acting = some[0][0]
            keys = {(reader, other): (acting, self._committed[reader].commit, other) for reader, other in some}
            new = [key for key in keys.values() if key not in self._merged]
            self._act_as(acting)
            self._merged |= zip(new, self.sandbox.merge([key[1:] for key in new]), strict=True)
            found |= {merge: self._merged[key] for merge, key in keys.items()}
        return found

    def _act_as(self, reader: Reader) -> None:
        if reader is not self._acting:
            self.sandbox.act_as(reader.location, reader.contents.settings)
            self._acting = reader


Mergers = dict[tuple[Reader, ...], Merger]


def habits(reader: Reader) -> object:
    """Equal for checkouts in which git would merge alike. It reads attributes and submodules from the worktree."""
    changed = {**reader.unmerged.upstream.entries, **reader.listing.entries}
    is_special = any(is_attributes_file(path) or (new and new.mode == SUBMODULE) for path, (_, new) in changed.items())
    return reader.location.common_dir, reader.contents.settings, reader.location.root if is_special else None
