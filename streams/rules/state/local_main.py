"""For a member's own worktrees, a commit on the local main branch has landed. Teammates must wait for the push."""

from collections.abc import Iterator

from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import FileChange, spans
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.merge import foresee
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod


def landed_side(pod: Pod, collision: Collision) -> Side | None:
    """The side whose part in it is on the local main branch. The other's own report says what follows from that."""
    if not is_within_a_clone(pod, collision) or (collision.breakage and collision.breakage.merged):
        return None
    views = collision.sides, collision.sides[::-1]
    return next((side for side, other in views if _has_landed(pod, collision, side, other)), None)


def _has_landed(pod: Pod, collision: Collision, side: Side, other: Side) -> bool:
    ours, theirs = pod.workspaces.get(side.workspace), pod.workspaces.get(other.workspace)
    if (change := ours.change_of(side) if ours else None) is None:
        return False
    holder, file = change
    checkout = holder.work.checkout
    if checkout.on_local_main or (checkout.is_local_main and _has(holder, file, side, by_edits=False)):
        return True
    return any(
        _has(main, file, side, by_edits=True)
        or (checkout.is_local_main and collision.conflict and _covers(main, line, other))
        for line, main in (theirs.behind_local_main if theirs else ())
        if line.line == other.line
    )


def is_within_a_clone(pod: Pod, collision: Collision) -> bool:
    sides = collision.sides
    if not KINDS[collision.kind].pairs_checkouts or len(collision.engineers) > 1 or any(one.pushed_at for one in sides):
        return False
    present = [pod.workspaces[side.workspace] for side in sides if side.workspace in pod.workspaces]
    return not present or is_one_clone(pod, present[0], present[-1])


def is_one_clone(pod: Pod, first: Workspace, second: Workspace) -> bool:
    """Two machines of one name can have a clone at the same path."""
    return first.shares_clone_with(second) and pod.leases[first.id].device == pod.leases[second.id].device


def local_main_for(pod: Pod, collision: Collision) -> Workspace | None:
    """The main branch of the clone that all the sides are in, apart from one that has landed."""
    sides = collision.sides[collision.landed :]
    if not (collision.landed or KINDS[collision.kind].is_private or is_within_a_clone(pod, collision)):
        return None
    present = [pod.workspaces[side.workspace] for side in sides if side.workspace in pod.workspaces]
    mains = local_mains_of(pod, sides[0].member, collision)
    return next((main for main in mains if all(is_one_clone(pod, main, one) for one in present)), None)


def local_mains_of(pod: Pod, member: str, collision: Collision) -> Iterator[Workspace]:
    """In each of the member's clones of the collision's repository."""
    for workspace in pod.workspaces.values():
        if workspace.member == member and (main := workspace.local_main):
            checkout = main.work.checkout
            target = checkout.branch if collision.unpushed else checkout.target
            if target == collision.target and collision.repo_id in checkout.repo.marks:
                yield main


def _has(main: Workspace, file: FileChange, side: Side, by_edits: bool) -> bool:
    """By its commits, or after a squash by its edits. Other lines of the file may have been edited since."""
    placed = zip(file.hunks, spans(file.hunks), strict=True)
    hunks = tuple(hunk for hunk, (a, b) in placed if any(a <= d and c <= b for c, d in side.lines))
    if is_borrowed(file, hunks, main.footprint.commits):
        return True
    if not (by_edits and (theirs := main.footprint.at(side.path))):
        return False
    is_same = (file.digest, file.status) == (theirs.digest, theirs.status)
    return is_same or (bool(hunks) and {hunk.digest for hunk in hunks} <= {hunk.digest for hunk in theirs.hunks})


def _covers(main: Workspace, line: Workspace, side: Side) -> bool:
    """Whether the side's lines conflict with its commits already. Editing those again, or merging, is no news."""
    clashes = (clash for clash in foresee(line.footprint, main.footprint) if clash.conflict)
    return any(clash.ours.path == side.path and {*side.lines} <= {*spans(clash.our_hunks)} for clash in clashes)
