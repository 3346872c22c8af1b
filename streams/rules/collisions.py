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


def between(first: Workspace, second: Workspace) -> list[Collision]:
    if set(first.work.checkout.repo.marks).isdisjoint(second.work.checkout.repo.marks):
        return []
    return [
        _collision(
            "file",
            clash,
            first,
            (_side(first, clash.ours, clash.our_hunks), _side(second, clash.theirs, clash.their_hunks)),
        )
        for clash in foresee(first.footprint, second.footprint)
    ]


def with_main(workspace: Workspace) -> list[Collision]:
    """Only conflicts count here: the main branch touching the same file is everyday life."""
    work = workspace.work
    if not work.main.files:
        return []
    return [
        _collision("main", clash, workspace, (_side(workspace, clash.ours, clash.our_hunks),))
        for clash in foresee(workspace.footprint, Footprint(work.main, base=work.checkout.base))
        if clash.conflict
    ]


def _side(workspace: Workspace, file: FileChange, hunks: Hunks) -> Side:
    checkout = workspace.work.checkout
    lines = spans(hunks[:MAX_SPANS])
    return Side(workspace.member, workspace.id, checkout.name, checkout.branch, file.path, file.status, lines)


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
