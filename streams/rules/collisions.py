"""The collision stage: which workspaces collide now, with each other or with the main branch."""

from functools import cached_property

from msgspec import Struct

from schemas.collisions import Collision, Kind, Side
from schemas.fields import MAX_SYMBOLS
from schemas.work import FileChange, Work, spans, symbol_name
from streams.rules.footprint import Footprint
from streams.rules.foresight import Clash, foresee
from streams.rules.lines import Hunks

MAX_SPANS = 20


class Workspace(Struct, frozen=True, dict=True):
    id: str
    member: str
    work: Work

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint.of(self.work)

    @cached_property
    def by_name(self) -> dict[str, list[FileChange]]:
        """The changed files by their bare name, in one case, since a screen may be misread in that."""
        found: dict[str, list[FileChange]] = {}
        for file in self.footprint.present.values():
            found.setdefault(file.path.rpartition("/")[2].casefold(), []).append(file)
        return found

    def shares_repo_with(self, other: "Workspace") -> bool:
        return not set(self.work.checkout.repo.marks).isdisjoint(other.work.checkout.repo.marks)

    def side(self, file: FileChange, hunks: Hunks) -> Side:
        checkout, lines = self.work.checkout, spans(hunks[:MAX_SPANS])
        return Side(self.member, self.id, checkout.name, checkout.branch, file.path, file.status, lines)


def between(first: Workspace, second: Workspace) -> list[Collision]:
    if not first.shares_repo_with(second):
        return []
    return [
        _collision(
            "file",
            clash,
            first,
            (first.side(clash.ours, clash.our_hunks), second.side(clash.theirs, clash.their_hunks)),
        )
        for clash in foresee(first.footprint, second.footprint)
    ]


def with_main(workspace: Workspace) -> list[Collision]:
    """Only conflicts count here: the main branch touching the same file is everyday life."""
    work = workspace.work
    if not work.main.files:
        return []
    return [
        _collision("main", clash, workspace, (workspace.side(clash.ours, clash.our_hunks),))
        for clash in foresee(workspace.footprint, Footprint(work.main, base=work.checkout.base))
        if clash.conflict
    ]


def _collision(kind: Kind, clash: Clash, workspace: Workspace, sides: tuple[Side, ...]) -> Collision:
    checkout = workspace.work.checkout
    return Collision(
        kind=kind,
        repo=checkout.repo.name,
        repo_id=checkout.repo.marks[0],
        path=clash.path,
        severity=clash.severity,
        cause=clash.cause,
        conflict=clash.conflict,
        sides=sides,
        symbols=tuple(dict.fromkeys(map(symbol_name, clash.symbols[:MAX_SYMBOLS]))),
        target=checkout.target,
    )
