"""Notices one side of a break taking in the other. Edits are compared, since a squash or a pick shares no commit."""

from schemas.domain.collisions import Side
from streams.rules.detectors import build
from streams.rules.detectors.interface import Evidence
from streams.rules.follow_up.sides import change_of
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Episode, Pod


def taken_edits(pod: Pod, episode: Episode, before: Workspace, now: Workspace) -> set[str]:
    """The other side's edits, if this report brings enough of them that no merge is left to foresee."""
    collision = episode.collision
    if collision.kind != "build" or collision.landed or now.work.checkout.pushed:
        return set()
    ours, theirs = collision.sides if collision.sides[0].workspace == now.id else collision.sides[::-1]
    if ours.branch != now.work.checkout.branch or (collision.held and not episode.course.cards):
        return set()
    gained = edits_at(now, theirs.path) - edits_at(before, theirs.path)
    edits = _edits_of_side(pod, episode, theirs) if gained else set()
    if edits.isdisjoint(gained):
        return set()
    other = pod.workspaces.get(theirs.workspace)
    foreseen = build.between(other, now, Evidence()) if other else []
    return set() if any(one.symbols == collision.symbols for one in foreseen) else edits


def _edits_of_side(pod: Pod, episode: Episode, side: Side) -> set[str]:
    if episode.gone:
        # A worktree is often removed along with the merge. But one that adapted first has left nothing to break.
        departure = episode.course.left.get(side.workspace)
        return {*departure.moved.edits} if departure and departure.at == episode.eased_at else set()
    workspace = pod.workspaces.get(side.workspace)
    if not (change := workspace and change_of(workspace, side)):
        return set()
    return {edit for one in episode.collision.sides for edit in edits_at(change[0], one.path)}


def edits_at(line: Workspace, path: str) -> set[str]:
    file = line.footprint.present.get(path) or line.footprint.by_origin.get(path)
    return {file.digest, file.digest or file.base_digest, *(hunk.digest for hunk in file.hunks)} if file else set()
