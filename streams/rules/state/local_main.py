"""For a member's own worktrees, a commit on the local main branch has landed. Teammates must wait for the push."""

from collections.abc import Iterator

from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import spans
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod


def landed_side(pod: Pod, collision: Collision) -> Side | None:
    """The side whose part in it is on the local main branch, by the other side's report."""
    if not is_within_a_clone(pod, collision) or (collision.breakage and collision.breakage.merged):
        return None
    for side, other in (collision.sides, collision.sides[::-1]):
        ours, theirs = pod.workspaces.get(side.workspace), pod.workspaces.get(other.workspace)
        for line, main in theirs.behind_local_main if ours and theirs else ():
            if line.work.checkout.branch == other.branch and ours and _has(main, ours, side):
                return side
    return None


def is_within_a_clone(pod: Pod, collision: Collision) -> bool:
    sides = collision.sides
    if not KINDS[collision.kind].pairs_checkouts or len(collision.engineers) > 1 or any(one.pushed_at for one in sides):
        return False
    present = [pod.workspaces[side.workspace] for side in sides if side.workspace in pod.workspaces]
    return bool(present) and is_one_clone(pod, present[0], present[-1])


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


def _has(main: Workspace, workspace: Workspace, side: Side) -> bool:
    """By its commits, or after a squash by its edits. Other lines of the file may have been edited since."""
    change, theirs = workspace.change_of(side), main.footprint.at(side.path)
    if change is None or theirs is None:
        return False
    _, file = change
    placed = zip(file.hunks, spans(file.hunks), strict=True)
    hunks = tuple(hunk for hunk, (a, b) in placed if any(a <= d and c <= b for c, d in side.lines))
    if (file.digest, file.status) == (theirs.digest, theirs.status) or is_borrowed(file, hunks, main.footprint.commits):
        return True
    return bool(hunks) and {hunk.digest for hunk in hunks} <= {hunk.digest for hunk in theirs.hunks}
