"""Where a worktree's saved work looks like the same change as other work, whether or not that has a card."""

from contextlib import suppress
from pathlib import Path

from connectors.nearby.findings import Neighbour
from podmate.laptop.editor.marks import Break
from podmate.laptop.nearby.their_lines import Incomparable, text_of
from schemas.domain.alike import why_alike
from schemas.domain.collisions import Side
from schemas.domain.kinds import DUPLICATES
from schemas.http.status import CollisionStatus, PodStatus


def alike_in(status: PodStatus, own: dict[str, str], root: str) -> tuple[tuple[str, Break], ...]:
    """Each with its path. `own` has the folder of each of this machine's workspaces."""
    found = []
    for one in status.collisions:
        ours = next((side for side in one.sides if own.get(side.workspace) == root), None)
        if ours and one.alike and one.kind in DUPLICATES and one.status == "open" and not one.held:
            with suppress(Incomparable, OSError):
                line = ours.lines[0][0] if ours.lines else 1
                why = why_alike(one.alike, one.target)
                mark = Break(_other(one, ours, own), line, why, text_of(Path(root, ours.path)), "duplicate")
                found.append((ours.path, mark))
    return tuple(found)


def _other(collision: CollisionStatus, ours: Side, own: dict[str, str]) -> Neighbour:
    side = next((side for side in collision.sides if side is not ours), None)
    if side is None:
        return Neighbour("", None, collision.target or "main", None, ours.path, "modified", None, [], [])
    member = None if side.workspace in own else side.member
    workspace = own.get(side.workspace, side.workspace)
    one = Neighbour(workspace, member, side.checkout, side.branch, side.path, "modified", None, [], [])
    return one._replace(reported_at=side.pushed_at.timestamp(), pushed=side.checkout) if side.pushed_at else one
