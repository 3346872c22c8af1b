"""What has become of each side of a collision that has eased: it has landed, was dropped, or goes on."""

from collections.abc import Iterator
from typing import Literal

from schemas import events as e
from schemas.domain.collisions import Side
from schemas.domain.work import FileChange
from streams.rules.prediction.lines import edits_of, holds
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.local_main import landed_side, local_main_for, local_mains_of
from streams.rules.state.pod import Episode, Pod

Fate = Literal["landed", "dropped", "unheard", "going_on"]
"""`unheard`: its reports have stopped for good."""


def note_moves(decision: Decision, before: Workspace, episodes: list[Episode]) -> None:
    """`episodes` are the workspace's that have cards, as they were before its report."""
    pod = decision.pod
    after = pod.workspaces.get(before.id)
    for earlier in episodes:
        episode = pod.episodes.get(earlier.id)
        if episode is None or not episode.eased_at or episode.suspended or before.id in episode.course.left:
            continue
        collision = earlier.collision
        own = (side for side in collision.sides[collision.landed :] if side.workspace == before.id)
        lost = (before.change_of(side) for side in own if not (after and after.change_of(side)))
        if had := next(filter(None, lost), None):
            line, file = had
            decision.emit(e.SideMoved(episode.id, before.id, line.work.checkout.piece, edits_of(file)))
        elif not earlier.eased_at:
            decision.emit(e.SideMoved(episode.id, before.id))


def fate(pod: Pod, episode: Episode, side: Side) -> Fate:
    return "landed" if landed_locally(pod, episode, side) else _fate(pod, episode, side)


def landed_locally(pod: Pod, episode: Episode, side: Side, unchanged: bool = False) -> str | None:
    """The local main branch, if the side is on that now. If `unchanged`, with the edits that it last reported."""
    if side == landed_side(pod, episode.collision):
        return (pod.workspaces[side.workspace].work.checkout.target or "").partition("/")[2] or "main"
    if (main := local_main_for(pod, episode.collision)) is None:
        return None
    file = main.footprint.at(side.path)
    if file is None or not file.since:
        return None
    if (departure := episode.course.left.get(side.workspace)) is None:
        # Its worktree has yet to report the merge.
        is_there = side.branch != main.work.checkout.branch and file.commit and _is_held_by(file, pod, side)
        return main.work.checkout.branch if is_there else None
    has_landed = holds(file, departure.moved.edits)
    if not (has_landed or unchanged) and (workspace := pod.workspaces.get(side.workspace)):
        # It may have been edited, committed and merged between two reports.
        now = workspace.work.checkout
        is_new = now.piece != departure.moved.piece and now.branch == side.branch and now.head not in now.received
        has_landed = is_new and now.head in main.work.checkout.commits
    return main.work.checkout.branch if has_landed else None


def _is_held_by(file: FileChange, pod: Pod, side: Side) -> bool:
    workspace = pod.workspaces.get(side.workspace)
    change = workspace and workspace.change_of(side)
    return bool(change and holds(file, edits_of(change[1])))


def is_on_own_main(pod: Pod, episode: Episode, side: Side) -> bool:
    """It has left for a main branch of its member's, which the other side may be unable to see."""
    departure = episode.course.left.get(side.workspace)
    mains = local_mains_of(pod, side.member, episode.collision)
    files = (main.footprint.at(side.path) for main in mains)
    return bool(departure and any(file and holds(file, departure.moved.edits) for file in files))


def _fate(pod: Pod, episode: Episode, side: Side) -> Fate:
    collision = episode.collision
    if collision.landed and side == collision.sides[0]:
        return "landed"
    if (departure := episode.course.left.get(side.workspace)) is None:
        return "unheard" if episode.suspended and side.workspace not in pod.workspaces else "going_on"
    owner = side.workspace.rpartition("/")[0]
    own = [one for one in pod.workspaces.values() if one.member == owner]
    others = [pod.workspaces[one.workspace] for one in collision.sides if one.workspace in pod.workspaces]
    on_main = (file for one in (*own, *others) for file in _on_main(one, side.path))
    if any(departure.moved.piece in one.work.finished for one in own) or any(
        holds(file, departure.moved.edits) for file in on_main
    ):
        return "landed"
    if side.pushed_at:
        return "going_on" if side.workspace in pod.workspaces else "dropped"
    if side.workspace not in pod.workspaces and (lease := pod.leases.get(side.workspace)) and lease.expired:
        return "unheard"
    repo = collision.repo_id
    near = (one for one in own if one.id == side.workspace or (side.branch and repo in one.work.checkout.repo.marks))
    lines = (line for one in near for line in one.lines_on(side.branch) if not line.work.checkout.pushed)
    goes_on = any(file.status != "undone" for line in lines for file in line.work.changes.files)
    return "going_on" if goes_on or is_on_own_main(pod, episode, side) else "dropped"


def has_edits(pod: Pod, side: Side, edits: tuple[str, ...]) -> bool:
    workspace = pod.workspaces.get(side.workspace)
    change = workspace.change_of(side) if workspace else None
    return bool(change and holds(change[1], edits))


def _on_main(workspace: Workspace, path: str) -> Iterator[FileChange]:
    yield from (file for file in workspace.work.landed.files if file.path == path)
    yield from (line.on_main[path] for line in (workspace, *workspace.parked) if path in line.on_main)
