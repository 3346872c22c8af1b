"""How much of a workspace's work has landed. Only work that has landed whole is left out of its merges."""

from collections.abc import Callable
from functools import cached_property

from connectors.git.diff.jobs import Job
from connectors.git.diff.listing import Listing
from connectors.git.history.own_commits import OwnCommits
from connectors.git.history.rebasing import Rebase
from connectors.git.history.upstream import Upstream
from connectors.git.plumbing import raw_diff


class Progress:
    """Towards one copy of the main branch: the remote's, or the local one."""

    def __init__(self, upstream: Callable[[], Upstream], rebase: Rebase, commits: OwnCommits, listing: Listing) -> None:
        self.upstream = upstream
        self.rebase = rebase
        self._commits = commits
        self._listing = listing

    def is_complete(self, jobs: list[Job], chosen: list[Job]) -> bool:
        """`chosen` are those of the jobs that are being read anyway, and so cheap to look at first."""
        if self._listing.left_out or not chosen:
            return False
        upstream = self.upstream()
        if upstream.has_all([*chosen, *set(jobs).difference(chosen)]):
            return True
        # What was changed as it landed, to settle a conflict, is not found by comparing edits.
        return self.is_met(chosen) and self.is_committed() and self.rebase.is_needed and self._has_head()

    def is_met(self, jobs: list[Job]) -> bool:
        """Whether the main branch changed any of the same files that the commits did."""
        changed = self.upstream().entries
        return any(job.past and not changed.keys().isdisjoint(job.entry.paths) for job in jobs)

    def _has_head(self) -> bool:
        return self.rebase.after == self.rebase.head

    def is_committed(self) -> bool:
        listed = {path: new and new[:3] for path, (_, new) in self._listing.entries.items()}
        return listed == self._committed

    @cached_property
    def _committed(self) -> dict[str, tuple[str, str, str] | None]:
        changed = raw_diff.between(self._commits.git, self._commits.base, self.rebase.head)
        return {path: new and new[:3] for path, (_, new) in changed.items() if not self._listing.ignores(path)}
