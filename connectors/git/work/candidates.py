"""Picks, from checkouts on one machine, the files and the pairs that could collide. Reading the rest would be waste."""

from collections.abc import Callable
from itertools import combinations

from connectors.git.diff.jobs import Job
from connectors.git.diff.overlap import Reach
from connectors.git.plumbing.raw_diff import Entry, Version
from connectors.git.work.reader import Reader
from schemas.domain.work import REGULAR, parents

MAX_TAKEN = 10_000
"""Of the untracked files that a report leaves out."""


class Candidates:
    """With `concerns`, the files are those that it picks, whether or not they could collide.

    `unread` counts each checkout's files that could collide, and are past the limit. `meets_names_beyond`: other
    work, which is not among the checkouts, may take away or use any of their names.
    """

    def __init__(self, readers: list[Reader], concerns: Callable[[str], bool] | None) -> None:
        self._concerns = concerns
        self._beyond = list[Reach]()
        self.meets_names_beyond = False
        self.outlines = {reader: reader.outline() for reader in readers}
        self._reaches = {reader: self._reach(reader) for reader in readers}
        self.unread = {reader: self._take_left_out(reader) for reader in readers if reader.listing.left_out}
        self.jobs = {reader: self._chosen(reader, self.outlines[reader][0]) for reader in readers}

    def entries(self) -> list[Entry]:
        """All that the checkouts have changed, under every name that it may have."""
        return [entry for reader in self.outlines for entry in self._entries(reader)]

    def widen(self, reach: Reach) -> None:
        """To the files that could collide with other work, which is not among the checkouts."""
        self._beyond.append(reach)
        self.unread |= {reader: self._take_left_out(reader) for reader in self.outlines if reader.listing.left_out}
        self.jobs = {reader: self._chosen(reader, jobs) for reader, (jobs, _) in self.outlines.items()}

    def pairs(self, readers: list[Reader]) -> list[tuple[Reader, Reader]]:
        return [pair for pair in combinations(readers, 2) if self._may_collide(*pair)]

    @property
    def is_narrowed(self) -> bool:
        return self._concerns is not None

    @property
    def reach_beyond(self) -> bool:
        return bool(self._beyond)

    def _may_collide(self, first: Reader, second: Reader) -> bool:
        if not (first.checkout.base_known and second.checkout.base_known):
            return True
        if any(one.has_merged_base or one.commits.has_merges for one in (first, second)):
            return bool(self.outlines[first][0] and self.outlines[second][0])
        return any(
            self._reaches[other].meets(entry, self.outlines[one][1])
            for one, other in ((first, second), (second, first))
            for job in self.jobs[one]
            for entry in job.entries
        )

    def _take_left_out(self, reader: Reader) -> int:
        near = {job.entry.path for job in self._chosen(reader, [*map(Job, _left_out(reader))])}
        paths = sorted(near | reader.listing.possible_renames())
        reader.listing.take(paths[:MAX_TAKEN])
        self.outlines[reader] = reader.outline()
        self._reaches[reader] = self._reach(reader)
        return len(paths[MAX_TAKEN:])

    def _chosen(self, reader: Reader, jobs: list[Job]) -> list[Job]:
        if concerns := self._concerns:
            return [job for job in jobs if any(concerns(path) for entry in job.entries for path in entry.paths)]
        on_main = reader.unmerged.upstream.entries
        moves = self.outlines[reader][1]
        others = [reach for other, reach in self._reaches.items() if other is not reader]
        others += (Reach(on_main.values(), []), *self._beyond)
        gone = {parent for old, new in on_main.values() if old and not new for parent in parents(old.path)}
        return [
            job
            for job in jobs
            # The main branch may have moved the folder that a file came to, or left.
            if (on_main and job.entry.changes_place and (job.entry.old or not gone.isdisjoint(parents(job.entry.path))))
            or any(reach.meets(entry, moves) for reach in others for entry in job.entries)
        ]

    def _reach(self, reader: Reader) -> Reach:
        return Reach(self._entries(reader), self.outlines[reader][1])

    def _entries(self, reader: Reader) -> list[Entry]:
        jobs, _ = self.outlines[reader]
        on_main = reader.unmerged.upstream.entries
        entries = [*(entry for job in jobs for entry in job.entries), *_left_out(reader)]
        # A file that the main branch removed may have any of the names that it added.
        if any(path in on_main and not on_main[path].new for entry in entries for path in entry.paths):
            entries += [entry for entry in on_main.values() if not entry.old]
        return entries


def _left_out(reader: Reader) -> list[Entry]:
    return [Entry(None, Version(path, REGULAR, "")) for path in reader.listing.left_out]
