"""The collision stage: which workspaces collide now, with each other or with the main branch."""

from collections.abc import Callable, Collection, Iterable
from itertools import product

from msgspec.structs import replace

from schemas.domain.collisions import Collision, Held, Kind, Side
from schemas.domain.merges import Verdict
from schemas.domain.work import Changes, symbol_name
from schemas.fields import MAX_SYMBOLS
from streams.rules.prediction.clashes import Clash
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.merge import foresee
from streams.rules.prediction.verdicts import corrected
from streams.rules.prediction.workspace import Workspace

Borrowed = Callable[[Workspace], Collection[str]]
"""The commits in a workspace that are someone else's work."""


def _none(_: Workspace) -> Collection[str]:
    return ()


def between(
    first: Workspace, second: Workspace, borrowed: Borrowed = _none, verdict: Verdict | None = None
) -> list[Collision]:
    """`verdict` is git's own, on what the two have checked out."""
    if not first.shares_repo_with(second):
        return []
    found = list[tuple[Collision, Held | None]]()
    for ours, theirs in product((first, *first.parked), (second, *second.parked)):
        if ours.work.checkout.root != theirs.work.checkout.root:
            continue
        across = ours.work.checkout.release != theirs.work.checkout.release
        left = foresee(ours.footprint, theirs.footprint)
        clashes = _with_carried(left, ours, theirs)
        if verdict and ours is first and theirs is second:
            clashes = corrected(clashes, verdict, ours.merged_footprint, theirs.merged_footprint)
        remaining = {clash.path for clash in left if clash.conflict}
        for clash in clashes:
            views = (ours, theirs, clash), (theirs, ours, clash.flipped())
            if any(_is_inherited(one, view) for one, _, view in views):
                continue
            sides = tuple(
                one.side(view.ours, view.our_hunks, _is_avoidable(one, other, view, remaining))
                for one, other, view in views
            )
            reasons = [_held(one, view, borrowed) for one, _, view in views]
            held: Held | None = "review" if "review" in reasons else reasons[0] or reasons[1]
            found.append((_collision("file", clash, ours, sides), "other_target" if across else held))
    return _worst(found)


def with_main(
    workspace: Workspace, borrowed: Borrowed = _none, unfetched: Changes | None = None, verdict: Verdict | None = None
) -> list[Collision]:
    """Only what conflicts or could not be compared counts here: the main branch touching a file is everyday life.

    `unfetched` are changes on it that a teammate reported, from whichever base, in place of those that we know of.
    """
    found = list[tuple[Collision, Held | None]]()
    for ours in (workspace, *workspace.parked):
        if unfetched:
            clashes = [clash for clash in foresee(ours.merged_footprint, Footprint(unfetched)) if clash.conflict]
        else:
            clashes = ours.main_clashes
        if verdict and ours is workspace:
            clashes = corrected(clashes, verdict, ours.merged_footprint, Footprint(ours.work.main))
        left = ours.against(ours.work.main, ours.footprint) if ours.work.carried.after else []
        remaining = {clash.ours.path for clash in left if clash.conflict and not clash.ours.commit}
        for clash in clashes:
            if clash.conflict or clash.cause == "unknown":
                is_avoidable = clash.conflict and not unfetched and clash.ours.path not in remaining
                sides = (ours.side(clash.ours, clash.our_hunks, is_avoidable),)
                found.append((_collision("main", clash, ours, sides), _held(ours, clash, borrowed)))
    return _worst(found)


def _with_carried(left: list[Clash], ours: Workspace, theirs: Workspace) -> list[Clash]:
    """Git's view decides what conflicts. But work that has landed shares a file or a function with no one."""
    if ours.merged_footprint is ours.footprint and theirs.merged_footprint is theirs.footprint:
        return left
    remaining = {clash.path: clash for clash in left}

    def is_with_main(clash: Clash) -> bool:
        """Whoever lacks the landed change conflicts with the main branch there, and hears of it that way."""
        lacking = ours if clash.theirs in theirs.work.carried.changes.files else theirs
        known = any(one.conflict and one.path == clash.path for one in lacking.main_clashes)
        return known or (clash.ours.base_digest == clash.theirs.base_digest and clash.path not in lacking.on_main)

    found = []
    for clash in foresee(ours.merged_footprint, theirs.merged_footprint):
        rest = remaining.get(clash.path)
        if clash.conflict and ((rest and rest.conflict) or not is_with_main(clash)):
            found.append(clash)
        elif rest and not (rest.conflict or rest.cause == "unknown") and clash.cause != "unknown":
            found.append(rest)
        elif rest or clash.cause == "unknown":
            found.append(clash)
    return found


def _is_inherited(ours: Workspace, clash: Clash) -> bool:
    inherited = ours.work.checkout.inherited
    return bool(inherited) and is_borrowed(clash.ours, clash.our_hunks, inherited)


def _is_avoidable(ours: Workspace, theirs: Workspace, clash: Clash, remaining: set[str]) -> bool:
    if ours.work.carried.onto == theirs.work.checkout.branch:
        return clash.conflict and bool(clash.ours.commit and clash.theirs.commit)
    return clash.conflict and clash.path not in remaining and clash.ours in ours.work.carried.changes.files


def held_back(collision: Collision, why: Held | None) -> Collision:
    return replace(collision, severity="info", held=collision.held or why) if why else collision


def _held(ours: Workspace, clash: Clash, borrowed: Borrowed) -> Held | None:
    if ours.work.checkout.received and is_borrowed(clash.ours, clash.our_hunks, commits := borrowed(ours)):
        # Once another's commits have landed, getting rid of them falls to whoever has built on them.
        files = ours.work.changes.files if clash.ours in ours.work.carried.changes.files else ()
        if all(is_borrowed(file, (), commits) for file in files):
            return "review"
    return "parked" if ours.is_parked else None


def _worst(found: Iterable[tuple[Collision, Held | None]]) -> list[Collision]:
    """One for each path: what interrupts, or else what would be worst if it were not held back."""
    ordered = sorted(found, key=lambda one: (not one[1] and one[0].severity != "info", one[0].weight, not one[1]))
    worst = {collision.path: held_back(collision, held) for collision, held in ordered}
    return [worst[path] for path in sorted(worst)]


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
        driver=clash.driver,
    )
