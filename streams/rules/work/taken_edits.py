"""Notices one side of a break taking in the other. Edits are compared, since a squash or a pick shares no commit."""

from schemas.domain.collisions import Side
from streams.rules.detectors import build, main_build
from streams.rules.detectors.interface import Evidence
from streams.rules.prediction.lines import edits_of, holds
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Episode, Pod


def taken_edits(pod: Pod, episode: Episode, before: Workspace, now: Workspace) -> set[str]:
    """The other side's edits, if this report brings enough of them that no merge is left to foresee."""
    collision = episode.collision
    if collision.kind != "build" or collision.landed or now.work.checkout.pushed:
        return set()
    ours, theirs = collision.sides if collision.sides[0].line == now.line else collision.sides[::-1]
    if ours.line != now.line or (collision.held and not episode.course.cards):
        return set()
    gained = edits_at(now, theirs.path) - edits_at(before, theirs.path)
    holder = before if theirs.workspace == now.id else pod.workspaces.get(theirs.workspace)
    edits = _edits_of_side(episode, theirs, holder) if gained else set()
    if edits.isdisjoint(gained):
        return set()
    other = pod.workspaces.get(theirs.workspace)
    lines = other.lines_on(theirs.branch) if other is now else filter(None, [other])
    foreseen = [one for line in lines for one in build.between(line, now, Evidence())]
    return set() if any(one.symbols == collision.symbols for one in foreseen) else edits


def taken_from_local_main(episode: Episode, before: Workspace, now: Workspace) -> set[str]:
    """Likewise where the other side is the local main branch."""
    collision = episode.collision
    side = collision.sides[-1]
    if not (collision.unpushed and collision.breakage) or side.line != now.line:
        return set()
    path = collision.breakage.on_main
    for line, main in before.behind_local_main:
        edits = edits_at(main, path) | edits_at(main, side.path)
        if line.line == now.line and not edits.isdisjoint(edits_at(now, path) - edits_at(line, path)):
            foreseen = main_build.with_main(now, Evidence())
            return set() if any(one.symbols == collision.symbols and not one.held for one in foreseen) else edits
    return set()


def is_taken_by_local_main(episode: Episode, before: Workspace, main: Workspace) -> bool:
    """Whether this report of its checkout has the waiting side's edits, and no change to what they break on."""
    collision = episode.collision
    side = collision.sides[-1]
    if departure := episode.course.left.get(side.workspace):
        edits = departure.moved.edits if departure.at == episode.eased_at else ()
    else:
        change = before.change_of(side) if side.workspace == before.id and not episode.gone else None
        edits = edits_of(change[1]) if change else ()
    file = main.footprint.at(side.path)
    path = collision.breakage.on_main if collision.breakage else ""
    earlier = before.local_main
    is_changed = earlier and path != side.path and edits_at(earlier, path) != edits_at(main, path)
    return bool(edits and file and holds(file, edits)) and not is_changed


def _edits_of_side(episode: Episode, side: Side, workspace: Workspace | None) -> set[str]:
    if episode.gone:
        # A worktree is often removed along with the merge. But one that adapted first has left nothing to break.
        departure = episode.course.left.get(side.workspace)
        return {*departure.moved.edits} if departure and departure.at == episode.eased_at else set()
    if not (change := workspace and workspace.change_of(side)):
        return set()
    return {edit for one in episode.collision.sides for edit in edits_at(change[0], one.path)}


def edits_at(line: Workspace, path: str) -> set[str]:
    file = line.footprint.at(path)
    return {file.digest, file.digest or file.base_digest, *(hunk.digest for hunk in file.hunks)} if file else set()
