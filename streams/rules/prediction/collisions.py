"""Turns a clash of two changes into a collision, which is held back if a side is parked or is not its member's work."""

from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from schemas.domain.collisions import Collision, Held, Side
from schemas.domain.kinds import Kind
from schemas.domain.work import symbol_name
from schemas.fields import MAX_SYMBOLS
from streams.rules.prediction.clashes import Clash
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace

Borrowed = Callable[[Workspace], Collection[str]]
"""The commits in a workspace that are someone else's work."""


def nothing_borrowed(_: Workspace) -> Collection[str]:
    return ()


def held_back(collision: Collision, why: Held | None) -> Collision:
    return replace(collision, severity="info", held=collision.held or why) if why else collision


def why_held(ours: Workspace, clash: Clash, borrowed: Borrowed) -> Held | None:
    if ours.work.checkout.received and is_borrowed(clash.ours, clash.our_hunks, commits := borrowed(ours)):
        # Once another's commits have landed, getting rid of them falls to whoever has built on them.
        files = ours.work.changes.files if clash.ours in ours.work.carried.changes.files else ()
        if all(is_borrowed(file, (), commits) for file in files):
            return "review"
    return "parked" if ours.is_parked else None


def worst_by_path(found: Iterable[tuple[Collision, Held | None]]) -> list[Collision]:
    """One for each path: what interrupts, or else what would be worst if it were not held back."""
    ordered = sorted(found, key=lambda one: (not one[1] and one[0].severity != "info", one[0].weight, not one[1]))
    worst = {collision.path: held_back(collision, held) for collision, held in ordered}
    return [worst[path] for path in sorted(worst)]


def collision_of(kind: Kind, clash: Clash, workspace: Workspace, sides: tuple[Side, ...]) -> Collision:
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
        driver=clash.driver,
    )


def as_unpushed(collision: Collision, main: Workspace) -> Collision:
    return replace(collision, target=main.work.checkout.branch, unpushed=True)
