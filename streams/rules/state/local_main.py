"""For a member's own worktrees, a commit on the local main branch has landed. Teammates must wait for the push."""

from collections.abc import Iterator

from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import spans
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod


def landed_side(pod: Pod, collision: Collision) -> Side | None:
    """The side that is on the local main branch, where the other can be rebased onto that."""
    main = local_main_for(pod, collision)
    sides = (side for side in collision.sides if main and side.workspace == main.id and is_committed(main, side))
    return next(sides, None)


def local_main_for(pod: Pod, collision: Collision) -> Workspace | None:
    """The main branch of the clone that both sides are in."""
    sides = collision.sides
    if collision.landed or not KINDS[collision.kind].pairs_checkouts or any(side.pushed_at for side in sides):
        return None
    if len(collision.engineers) > 1 or sides[0].branch == sides[-1].branch:
        return None
    present = [pod.workspaces[side.workspace] for side in sides if side.workspace in pod.workspaces]
    mains = (
        main
        for main in local_mains_of(pod, sides[0].member, collision)
        if all(main.shares_clone_with(one) and _device(pod, main) == _device(pod, one) for one in present)
    )
    return next(mains, None)


def local_mains_of(pod: Pod, member: str, collision: Collision) -> Iterator[Workspace]:
    """In each of the member's clones of the collision's repository."""
    for workspace in pod.workspaces.values():
        if workspace.member == member and (main := workspace.local_main):
            checkout = main.work.checkout
            if checkout.target == collision.target and collision.repo_id in checkout.repo.marks:
                yield main


def is_committed(main: Workspace, side: Side) -> bool:
    """Other lines of the file may have been edited since."""
    file = main.footprint.present.get(side.path) or main.footprint.by_origin.get(side.path)
    if file is None or side.branch != main.work.checkout.branch:
        return False
    placed = zip(file.hunks, spans(file.hunks), strict=True)
    hunks = tuple(hunk for hunk, (a, b) in placed if any(a <= d and c <= b for c, d in side.lines))
    return bool(file.commit) or is_borrowed(file, hunks, main.work.checkout.commits)


def _device(pod: Pod, workspace: Workspace) -> str | None:
    """Two machines of one name can have a clone at the same path."""
    return pod.leases[workspace.id].device
