"""Sketches what is a piece of work's own: not what has landed, nor the commits that it is only built on."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.diff.listing import Listing
from connectors.git.history.own_commits import OwnCommits
from connectors.git.history.upstream import Upstream
from connectors.git.plumbing.command import GitFailed
from connectors.git.plumbing.raw_diff import Entry
from connectors.git.sketches.sketcher import Sketcher
from connectors.git.sketches.twins import Twins, joined, origins
from schemas.domain.sketches import MAX_ORIGINS, Sketch, as_bits
from schemas.domain.work import Checkout, FileChange


class SketchReader:
    """Asking for the origins takes a process, so a caller that has all the work may leave that until two are alike."""

    def __init__(
        self, describer: Describer, commits: OwnCommits, upstream: Upstream, listing: Listing, tip: str
    ) -> None:
        self.is_on = self.meets_main = self.with_origins = True
        self.twins = Twins(describer, listing.base, tip)
        self._source = listing.source
        self._asked: dict[str, str] = {}
        self._describer = describer
        self._commits = commits
        self._upstream = upstream
        self.sketcher = Sketcher(describer)

    def read(
        self, checkout: Checkout, described: Mapping[Job, FileChange], others: Sequence[Job], landed: Collection[str]
    ) -> Sketch:
        """Of the jobs that were described and the `others`. Some of the work in the `landed` paths is on main."""
        if not (self.is_on and self.sketcher.counted(job.entry for job in (*described, *others))):
            return Sketch()
        try:
            rest = self._upstream.remainder([job for job in others if job.entry.path in self._upstream.entries])
            jobs = [*described, *filter(None, (rest.get(job.entry.path, job) for job in others))]
            return self._sketch(checkout, jobs, {job.entry: file for job, file in described.items()}, {*landed, *rest})
        except GitFailed:
            # A partial clone may lack what only the sketch needs.
            return Sketch()

    def _sketch(
        self, checkout: Checkout, jobs: list[Job], files: Mapping[Entry, FileChange], landed: Collection[str]
    ) -> Sketch:
        under = _built_on(checkout)
        entries = self.sketcher.counted(_since(job, under) for job in jobs)
        if under and not entries:
            # With nothing on top of them, those commits are the work.
            under = ()
            entries = self.sketcher.counted(job.entry for job in jobs)
        if not (marks := self.sketcher.marks(entries, files)):
            return Sketch()
        bits = joined(marks.values())
        paths = frozenset(path for entry in marks for path in entry.paths if path in self._upstream.entries)
        meets_main = self.meets_main and bool(paths)
        known = self._origins if self.with_origins or meets_main else {}
        own = tuple(origin for commit, origin in known.items() if not commit.startswith(under))
        twin = self.twins.of(bits, paths, own, landed) if meets_main else None
        return Sketch(as_bits(bits), own, next(iter(under), ""), twin)

    @cached_property
    def _origins(self) -> dict[str, str]:
        if self._source and self._source.forks:
            # Work from a given base is read as one change, without its commits.
            asked = [self._source.tree, *(f"^{fork}" for fork in self._source.forks)]
            return origins(
                self._describer.contents.git, self._describer.keyed, asked, "--no-merges", f"--max-count={MAX_ORIGINS}"
            )
        self.ask_together([self])
        return {commit: self._asked[commit] for commit in self._newest()}

    @staticmethod
    def ask_together(readers: "Sequence[SketchReader]") -> None:
        """For the origins of several pieces of work in one repository."""
        if commits := sorted({commit for one in readers for commit in one._newest() if commit not in one._asked}):
            describer = readers[0]._describer
            found = origins(describer.contents.git, describer.keyed, commits, "--no-walk=unsorted")
            for reader in readers:
                reader._asked |= found

    def _newest(self) -> list[str]:
        return [commit for commit, parents in self._commits.parents.items() if len(parents) < 2][:MAX_ORIGINS]


def _built_on(checkout: Checkout) -> tuple[str, ...]:
    """The oldest commits, as far as they were made elsewhere. The newest of them is first."""
    commits = checkout.commits
    others = {*checkout.received, *checkout.inherited} if checkout.branch else set()
    own = [place for place, commit in enumerate(commits) if commit not in others]
    return commits[own[-1] + 1 :] if own else commits


def _since(job: Job, commits: Collection[str]) -> Entry:
    past = next((past for past in job.past if past.commit in commits and not past.behind), None)
    return Entry(past.version, job.entry.new) if past else job.entry
