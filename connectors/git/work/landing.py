"""Lands pieces of work on the main branch in a sandbox, to see what git makes of an order."""

from collections.abc import Collection, Mapping, Sequence

from connectors.git.plumbing.sandbox import Draft, Merged, Sandbox
from connectors.git.work.reader import Reader
from connectors.git.work.snapshots import Snapshot
from schemas.errors import PodmateError


class Landing:
    """For work of one repository and one target. `wanted` are the paths that could collide.

    `unjudged` are those of them that git was not given as they are, so that it cannot say whether they merge.
    """

    def __init__(self, wanted: Mapping[Reader, Collection[str]]) -> None:
        readers = [*wanted]
        borrowed = [reader.sandbox().objects for reader in readers if reader.has_merged_base]
        self._sandbox = Sandbox([reader.location for reader in readers], readers[0].contents.settings, borrowed)
        snapshots = [Snapshot(reader, wanted[reader]) for reader in readers]
        self._commits = dict(zip(readers, self._sandbox.commit([one.draft() for one in snapshots]), strict=True))
        self.unjudged = {
            path
            for reader, one in zip(readers, snapshots, strict=True)
            for path in one.unjudged
            if path in wanted[reader]
        }
        tips = {reader.tip or reader.base for reader in readers}
        # Of several clones, one may have fetched more than the rest.
        self.main = self._sandbox.git().lines("merge-base", "--independent", *tips)[0]

    def conflicts(self, trials: Sequence[tuple[str, Reader]]) -> list[set[str]]:
        """Where each piece of work conflicts with a state of the main branch."""
        return [_paths(merged) for merged in self._merged(trials)]

    def landed(self, trials: Sequence[tuple[str, Reader]]) -> list[tuple[str, set[str]]]:
        """The main branch afterwards, with git's markers left wherever it conflicts."""
        merges = self._merged(trials)
        drafts = [
            Draft([main, self._commits[reader]], one.tree) for (main, reader), one in zip(trials, merges, strict=True)
        ]
        return [*zip(self._sandbox.commit(drafts), map(_paths, merges), strict=True)]

    def _merged(self, trials: Sequence[tuple[str, Reader]]) -> list[Merged]:
        merges = self._sandbox.merge([(main, self._commits[reader]) for main, reader in trials])
        if None in merges:
            raise PodmateError("Git could not merge these here: that needs git 2.39 or newer, and all their history.")
        return [merged for merged in merges if merged]


def _paths(merged: Merged) -> set[str]:
    return {conflict.path for conflict in merged.conflicts}
