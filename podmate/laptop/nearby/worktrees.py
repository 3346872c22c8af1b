"""One worktree's view of the work in another on the same machine, by the pipeline's own rules."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from connectors.git.keyed_hashes import as_text
from connectors.nearby.findings import FileConflict, Gap, Neighbour
from podmate.laptop.comparing.check import Checked, check_beside
from schemas.domain.breakages import what_breaks
from schemas.domain.collisions import Collision
from schemas.domain.work import Checkout, spans, symbol_name
from schemas.fields import MAX_SPANS, MAX_SYMBOLS
from schemas.text import counted
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace


class Beside(NamedTuple):
    """`read` are the worktrees that could be read, ours too, by folder. `clashes` are ours."""

    neighbours: list[Neighbour]
    read: dict[str, Workspace]
    clashes: list[FileConflict]
    gaps: list[Gap]


def read_beside(root: str, others: list[str], concerns: Callable[[str], bool], pushed: bool) -> Beside:
    """Reads these worktrees now, as far as the paths that `concerns` picks."""
    checked = check_beside(Path(root), list(map(Path, others)), concerns, pushed)
    by_id = {workspace.id: workspace for workspace in checked.workspaces}
    if (ours := by_id.get(as_text(root))) is None:
        return Beside([], {}, [], gaps_in(checked, as_text(root)))
    read = {one: by_id[as_text(one)] for one in (root, *others) if as_text(one) in by_id}
    neighbours = [
        one for other in read if other != root for one in seen_from(ours, read[other], other, checked.collisions)
    ]
    for theirs in checked.pushed:
        if (about := theirs.work.checkout.pushed) and theirs.concerns(ours):
            neighbours += (
                one._replace(member=about.author, reported_at=about.at.timestamp(), pushed=theirs.work.checkout.head)
                for one in seen_from(ours, theirs, theirs.id, checked.collisions)
                if concerns(one.path) or (one.old_path and concerns(one.old_path))
            )
    return Beside(neighbours, read, clashes_of(checked.collisions, ours.id), gaps_in(checked, ours.id))


def seen_from(ours: Workspace, theirs: Workspace, root: str, collisions: Iterable[Collision]) -> list[Neighbour]:
    """Without the work that we have too, as a commit in common or as the same content."""
    checkout = theirs.work.checkout
    mine = {file.path: file.digest for file in ours.work.changes.files}
    if checkout.root != ours.work.checkout.root:
        return []
    borrowed = Reviews([ours, theirs])(theirs)
    clashes = {
        side.path: clash
        for collision in collisions
        for side in collision.sides
        if side.workspace == theirs.id
        for clash in clashes_of([collision], ours.id)
        if not (clash.quiet or clash.breaks)
    }
    found = [
        Neighbour(
            root,
            None,
            checkout.name,
            checkout.branch,
            file.path,
            file.status,
            file.old_path,
            [list(span) for span in spans(file.hunks[:MAX_SPANS])],
            sorted({symbol_name(name) for hunk in file.hunks for name in hunk.symbols + hunk.defines})[:MAX_SYMBOLS],
            apart=checkout.release != ours.work.checkout.release,
        )
        for file in theirs.footprint.apart_from(ours.footprint).changes.files
        if file.status != "undone"
        and (file.path in clashes or (mine.get(file.path) != file.digest and not is_borrowed(file, (), borrowed)))
    ]
    return [with_verdict(one, clashes.pop(one.path, None)) for one in found] + [
        # Git's merge can conflict in a file that is no part of their work, such as one that has landed.
        with_verdict(Neighbour(root, None, checkout.name, checkout.branch, path, "modified", None, [], []), clash)
        for path, clash in clashes.items()
    ]


def with_verdict(one: Neighbour, clash: FileConflict | None) -> Neighbour:
    if clash is None:
        return one
    ways = one._replace(driver=clash.driver, rebase=clash.rebase, their_rebase=clash.their_rebase)
    return ways._replace(conflict=not clash.unknown, unknown=clash.unknown)


def clashes_of(collisions: Iterable[Collision], workspace: str) -> list[FileConflict]:
    """The workspace's conflicts, its merges that break, and its files that could not be compared."""
    found = []
    for collision in collisions:
        ours = next((side for side in collision.sides if side.workspace == workspace), None)
        if ours and not collision.held and (collision.conflict or collision.breaks or collision.cause == "unknown"):
            clash = FileConflict(
                ours.path if collision.breaks else collision.path,
                driver=collision.driver,
                rebase=ours.rebase,
                checkout=collision.target or "main",
                unknown=collision.cause == "unknown" and not collision.conflict,
                quiet=(collision.conflict or collision.breaks) and collision.severity == "info",
                breaks=what_breaks(collision) if collision.breaks else None,
                line=ours.lines[0][0] if collision.breaks and ours.lines else 0,
            )
            if other := next((side for side in collision.sides if side is not ours), None):
                clash = clash._replace(
                    workspace=other.workspace, branch=other.branch, checkout=other.member, their_rebase=other.rebase
                )
                if other.pushed_at:
                    at = other.pushed_at.timestamp()
                    clash = clash._replace(member=other.member, checkout=other.checkout, reported_at=at, pushed=True)
            found.append(clash)
    return found


def gaps_in(checked: Checked, workspace: str) -> list[Gap]:
    """What this workspace was not compared with, and what of its own was not compared."""
    roots = {one.work.checkout.root for one in checked.workspaces if one.id == workspace}
    near = (one for one in (*checked.workspaces, *checked.pushed) if one.work.checkout.root in roots)
    left_out = [Gap(note, one.member) for one in near if (note := left_out_of(one.work.checkout))]
    return [*map(Gap, checked.problems), *left_out]


def left_out_of(checkout: Checkout) -> str:
    """Empty if its report has all of its work."""
    if checkout.notes:
        return " ".join(checkout.notes)
    if checkout.omitted:
        return f"{counted(checkout.omitted, 'changed file')} did not fit."
    return "" if checkout.base_known else "Committed work is unknown."
