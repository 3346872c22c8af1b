"""One workspace's work, with the indexes that comparing it needs."""

import shlex
from collections.abc import Collection
from datetime import datetime
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from schemas.domain.collisions import Held, Side
from schemas.domain.verdicts import Line
from schemas.domain.work import DORMANT_AFTER, Changes, FileChange, Since, Work, spans
from schemas.fields import MAX_SPANS
from streams.rules.prediction.claims import claims_beyond_edits
from streams.rules.prediction.clashes import Clash
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.lines import Hunks, is_borrowed
from streams.rules.prediction.merge import foresee


class Workspace(Struct, frozen=True, dict=True):
    id: str
    member: str
    work: Work
    is_parked: bool = False

    @cached_property
    def parked(self) -> list["Workspace"]:
        """Each piece of its parked work, as if that were checked out."""
        return [
            Workspace(
                self.id,
                self.member,
                Work(one.checkout, one.changes, one.main, carried=one.carried, sketch=one.sketch),
                True,
            )
            for one in self.work.parked
        ]

    @cached_property
    def local_main(self) -> "Workspace | None":
        """The local main branch, checked out here or not, if it has commits that are not pushed."""
        branches = (line for line, one in zip(self.parked, self.work.parked, strict=True) if one.how == "branch")
        mains = (line for line in (self, *branches) if line.work.checkout.is_local_main)
        return next((line for line in mains if line.work.checkout.commits), None)

    @cached_property
    def behind_local_main(self) -> list[tuple["Workspace", "Workspace"]]:
        """Each of its lines of work that has yet to take in the local main branch, with that branch's commits."""
        unpushed = self.work.unpushed
        if unpushed.checkout is None:
            return []
        main = Workspace(self.id, self.member, Work(unpushed.checkout, unpushed.changes, unpushed.main))
        return [(line, main) for line in (self, *self.parked) if line.work.checkout.piece in unpushed.behind]

    @property
    def line(self) -> Line:
        return self.id, self.work.checkout.branch

    @cached_property
    def sketches(self) -> list[int]:
        """Of what is checked out, and of what is parked."""
        return [one.work.sketch.number for one in (self, *self.parked) if one.work.sketch.bits]

    @cached_property
    def on_main(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.work.main.files}

    @cached_property
    def own_files(self) -> list[FileChange]:
        """The changed files that exist, apart from those that are just as someone else committed them."""
        foreign = self.work.checkout.foreign
        return [file for file in self.footprint.present.values() if not (foreign and is_borrowed(file, (), foreign))]

    @cached_property
    def has_names(self) -> bool:
        return any(file.names for file in self.work.changes.files)

    @cached_property
    def claims(self) -> dict[str, frozenset[str]]:
        """By kind of collision, as far as the table of detectors has worked them out."""
        return {}

    @cached_property
    def claims_beyond_edits(self) -> frozenset[str]:
        return claims_beyond_edits(self.work)

    @cached_property
    def hashes(self) -> set[str]:
        """Of every version and hunk that it tells of."""
        lines = (one.work for one in (self, *self.parked))
        parts = [part for work in lines for part in (work.changes, work.main, work.carried.changes, work.carried.main)]
        files = [file for part in (*parts, self.work.landed, self.work.unpushed.changes) for file in part.files]
        versions: list[FileChange | Since] = [*files, *(one for file in files for one in (*file.since, *file.merged))]
        wholes = {*(file.base_digest for file in files), *(version.digest for version in versions)}
        return wholes | {hunk.digest for version in versions for hunk in version.hunks or ()}

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint.of(self.work)

    @cached_property
    def merged_footprint(self) -> Footprint:
        """All that git would merge, which includes what it carries."""
        return Footprint.as_git_sees(self.work) if self.work.carried.changes.files else self.footprint

    @cached_property
    def main_clashes(self) -> list[Clash]:
        """As git would merge it with the main branch that it has fetched."""
        main = self.work.carried.main if self.work.carried.changes.files else self.work.main
        return self.against(main, self.merged_footprint)

    def against(self, main: Changes, footprint: Footprint) -> list[Clash]:
        return foresee(footprint, Footprint(main, footprint.base, footprint.merging)) if main.files else []

    @cached_property
    def by_name(self) -> dict[str, list[FileChange]]:
        """The changed files by their bare name, in one case, since a screen may be misread in that."""
        found: dict[str, list[FileChange]] = {}
        for file in self.own_files:
            found.setdefault(file.path.rpartition("/")[2].casefold(), []).append(file)
        return found

    def file_at(self, path: str) -> FileChange | None:
        for file in self.work.changes.files:
            if file.path == path:
                return file
        return None

    def lines_on(self, branch: str | None) -> list["Workspace"]:
        """What is checked out, if it is on that branch, and what is parked from it."""
        return [line for line in (self, *self.parked) if line.work.checkout.branch == branch]

    def change_of(self, side: Side) -> "tuple[Workspace, FileChange] | None":
        changes = ((line, line.footprint.at(side.path)) for line in self.lines_on(side.branch))
        return next(((line, file) for line, file in changes if file), None)

    def narrowed(self, paths: Collection[str]) -> "Workspace":
        """As if it had changed nothing else."""

        def within(changes: Changes) -> Changes:
            return Changes(tuple(file for file in changes.files if file.path in paths))

        parked = tuple(replace(one, changes=within(one.changes)) for one in self.work.parked)
        work = replace(self.work, changes=within(self.work.changes), parked=parked)
        return replace(self, work=work)

    def is_dormant(self, now: datetime) -> bool:
        touched_at = self.work.checkout.touched_at
        return touched_at is not None and now - touched_at >= DORMANT_AFTER

    def concerns(self, other: "Workspace") -> bool:
        """Not if both are pushed branches, or one is a pushed branch that the other is a copy of or is built on."""
        for one, two in ((self, other), (other, self)):
            if pushed := one.work.checkout.pushed:
                checkout = two.work.checkout
                return not checkout.pushed and {*checkout.commits, *checkout.former}.isdisjoint(pushed.tips)
        return True

    def held_as(self, now: datetime) -> Held | None:
        """Why all of its collisions are only `info`."""
        pushed = self.work.checkout.pushed
        return "dormant" if self.is_dormant(now) else "bot" if pushed and pushed.is_bot else None

    def shares_repo_with(self, other: "Workspace") -> bool:
        return not set(self.work.checkout.repo.marks).isdisjoint(other.work.checkout.repo.marks)

    def shares_clone_with(self, other: "Workspace") -> bool:
        ours, theirs = self.work.checkout, other.work.checkout
        return self.member == other.member and ours.repo.clone == theirs.repo.clone and not theirs.pushed

    def side(self, file: FileChange, hunks: Hunks, is_avoidable: bool = False) -> Side:
        """`is_avoidable`: only commits that have landed cause the conflict."""
        checkout = self.work.checkout
        carried = self.work.carried
        lines = spans(hunks[:MAX_SPANS])
        words = ["git", "rebase", "--onto", carried.onto, carried.after, *filter(None, [checkout.branch])]
        rebase = shlex.join(words) if is_avoidable and carried.after and not self.is_parked else None
        side = Side(self.member, self.id, checkout.name, checkout.branch, file.path, file.status, lines, rebase)
        pushed = checkout.pushed
        return replace(side, member=pushed.author, pushed_at=pushed.at, rebase=None) if pushed else side
