"""Describes what is left of a workspace's work, and what git would merge again although it has landed."""

from collections.abc import Callable
from functools import cache, cached_property

from msgspec.structs import replace

from connectors.git.diff.describe import Describer
from connectors.git.diff.hunks_at_tip import anchored_at_tip
from connectors.git.diff.jobs import Job
from connectors.git.diff.listing import Listing
from connectors.git.diff.overlap import Moves
from connectors.git.diff.renames import Renames, as_reported
from connectors.git.history.local_main import LocalMain, was_rebased_with
from connectors.git.history.own_commits import OwnCommits
from connectors.git.history.rebasing import Rebase
from connectors.git.history.remaining import Progress
from connectors.git.history.upstream import Upstream
from connectors.git.keyed_hashes import as_text
from connectors.git.names.reader import NameReader
from connectors.git.plumbing.raw_diff import SHORT, Entry, Version
from connectors.git.plumbing.sandbox import Sandbox
from connectors.git.sketches.reader import SketchReader
from schemas.domain.work import Carried, Changes, Checkout, FileChange, Work


class UnmergedWork:
    def __init__(
        self,
        describer: Describer,
        listing: Listing,
        commits: OwnCommits,
        sandbox: Callable[[], Sandbox],
        target: str,
        tip: str | None,
    ) -> None:
        self._describer = describer
        self._listing = listing
        self._commits = commits
        self._sandbox = sandbox
        self._local: LocalMain | None = None
        self._counts = False
        self._progress = [self._towards(target, tip or listing.base)]
        self.upstream = self._progress[0].upstream()
        self.names = NameReader(describer, listing, tip)
        self.sketches = SketchReader(describer, commits, self.upstream, listing, tip or listing.base)
        self.is_complete = False
        self.is_on_target = False
        """Complete, and not only in a local main branch that is yet to be pushed."""
        self._known: dict[tuple[str, str], tuple[tuple[FileChange, FileChange], FileChange]] = {}

    def compare_with(self, local: LocalMain, counts: bool) -> None:
        """If it `counts`, the local main branch's own work is reported too, and what that has is left out of this."""
        self._local = local
        self._counts = counts
        self._progress[1:] = [self._towards(local.name, local.tip)]

    def has_landed_in(self, tip: str, sandbox: Sandbox) -> bool:
        """For a later tip than this clone has fetched, which the sandbox has from another."""
        rebase = Rebase(self._commits, lambda: sandbox, "", tip)
        return rebase.after == rebase.head and self._progress[0].is_committed()

    def describe(
        self, checkout: Checkout, outlined: list[Job], chosen: list[Job], moves: Moves, renames: Renames
    ) -> tuple[Work, list[str]]:
        """With the paths of the work, as git has them."""
        if self._local and self._counts:
            checkout = replace(checkout, inherited=tuple(one for one in checkout.commits if one in self._local.commits))
        self.is_on_target = self._progress[0].is_complete(outlined, chosen)
        on_local_main = not self.is_on_target and self._is_on_local_main(checkout, outlined, chosen)
        self.is_complete = self.is_on_target or (on_local_main and self._counts)
        if self.is_complete:
            return Work(checkout), []
        checkout = replace(checkout, on_local_main=on_local_main)
        jobs = self._commits.with_merges(chosen)
        left = self.upstream.unlanded(jobs)
        carried = [*set(jobs).difference(left)]
        described = renames.with_doubts(
            self._describer.describe([*left, *carried]), bool(self._listing.possible_renames())
        )
        main = self.upstream.changes(left, moves)
        from_base = self.upstream.from_base(jobs, moves) if carried else Changes()
        files = self._beside(main, self._named(outlined, carried, left, described))
        again = sorted(self._beside(from_base, described[len(left) :]), key=lambda file: file.path)
        rebase = self._rebase(jobs, bool(carried))
        after, onto = (rebase.after or "", rebase.onto) if rebase else ("", "")
        carries = Carried(Changes(tuple(again)), from_base, after[:SHORT], as_text(onto)[:255])
        paths = {job.entry.path for job in chosen}
        others = [job for job in outlined if job.entry.path not in paths]
        landed = [job.entry.path for job in carried]
        sketch = self.sketches.read(checkout, dict(zip(left, described, strict=False)), others, landed)
        work = Work(checkout, Changes(files, as_reported(moves)), main, carried=carries, sketch=sketch)
        return work, [job.entry.path for job in jobs]

    def _is_on_local_main(self, checkout: Checkout, outlined: list[Job], chosen: list[Job]) -> bool:
        """Its edits may have been changed there, to settle a conflict."""
        if self._local is None:
            return False
        progress = self._progress[1]
        if checkout.head in self._local.commits and progress.is_committed():
            return True
        if progress.is_complete(outlined, chosen):
            return True
        may_be = progress.is_met(chosen) and progress.is_committed() and progress.rebase.is_needed
        return may_be and was_rebased_with(self._commits.git, self._local, progress.rebase.head)

    def _named(
        self, outlined: list[Job], carried: list[Job], left: list[Job], files: list[FileChange]
    ) -> list[FileChange]:
        """What has landed is where the rest starts from."""
        rest = {job.entry.path: job.entry for job in left}
        landed = {job.entry.path: rest.get(job.entry.path, Entry(job.entry.new, job.entry.new)) for job in carried}
        entries = [job.entry for job in outlined if not job.undone]
        own = {job.entry: file for job, file in zip(left, files, strict=False)}
        return self.names.named(own, entries, landed, self.upstream.since_landing)

    def _towards(self, name: str, tip: str) -> Progress:
        describer = self._describer
        base = self._listing.base
        upstream = cache(lambda: Upstream(describer.contents, describer.keyed, describer.config, base, tip))
        return Progress(upstream, Rebase(self._commits, self._sandbox, name, tip), self._commits, self._listing)

    def _rebase(self, jobs: list[Job], carries: bool) -> Rebase | None:
        """The local main branch comes first, since it has more."""
        for progress in reversed(self._progress):
            if (
                progress.is_met(jobs)
                and (carries or self._counts or progress.rebase.is_needed)
                and progress.rebase.works
            ):
                return progress.rebase
        return None

    def _beside(self, main: Changes, files: list[FileChange]) -> tuple[FileChange, ...]:
        """The files, with where the main branch has each of them now."""
        on_main = {file.origin: file for file in main.files if file.status in ("modified", "renamed")}
        return tuple(self._placed(file, on_main[file.origin]) if file.origin in on_main else file for file in files)

    def _placed(self, file: FileChange, theirs: FileChange) -> FileChange:
        key = file.path, file.base_digest
        if self._known.get(key, (None,))[0] != (file, theirs):
            placed = replace(file, main_path=theirs.path if theirs.old_path else None)
            is_comparable = file.base_digest == theirs.base_digest and file.hunks and theirs.hunks
            if self._describer.anchors and is_comparable and (version := self._latest.get(theirs.path)):
                text = self._describer.contents.get(version).data or b""
                placed = anchored_at_tip(placed, theirs, text, self._describer.keyed)
            self._known[key] = (file, theirs), placed
        return self._known[key][1]

    @cached_property
    def _latest(self) -> dict[str, Version | None]:
        return {as_text(path): entry.new for path, entry in self.upstream.entries.items()}
