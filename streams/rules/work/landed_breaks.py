"""When one side of a merge that breaks lands on the main branch, the episode goes on as the other's break with that.

Until they fetch, their reports cannot show it, and the names that the first side last reported stand in. Whichever of
the two reports the landing first, it stays one episode.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision, Side
from schemas.domain.work import Changes
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main_build import with_main
from streams.rules.detectors.table import key_of
from streams.rules.episodes.lifecycle import shelve
from streams.rules.prediction.lines import edits_of
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.local_main import is_within_a_clone
from streams.rules.state.pod import Episode, Pod


def follow(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's, and before its collisions are looked at again."""
    pod = decision.pod
    if (now := pod.workspaces.get(before.id)) is None:
        return
    for episode in [*pod.episodes_of(before.id)]:
        earlier = episode.collision
        if earlier.kind != "build" or earlier.landed or (earlier.breakage and earlier.breakage.merged):
            continue
        if earlier.held and not (earlier.held == "parked" and episode.told):
            continue
        views = [view for view in (earlier.sides, earlier.sides[::-1]) if view[0].workspace == before.id]
        if any(_goes_on(decision, episode, theirs, now, None) for _, theirs in views) or episode.gone:
            continue
        ours, theirs = views[0]
        if (behind := pod.workspaces.get(theirs.workspace)) and (changes := _landed(before, now, ours)):
            _goes_on(decision, episode, ours, behind, changes)


def is_on_main(pod: Pod, collision: Collision) -> bool:
    """Whether one side has fetched the other's change as part of the main branch, before its author has."""
    return collision.kind == "build" and any(
        (found := _with_main(collision, first, pod.workspaces[second.workspace], None)) and not found.unpushed
        for first, second in (collision.sides, collision.sides[::-1])
    )


def unfetched(pod: Pod, workspace: Workspace, found: list[Collision]) -> Iterator[Collision]:
    """The workspace's breaks with landings that it has yet to fetch."""
    for episode in pod.episodes_of(workspace.id):
        collision = episode.collision
        is_behind = collision.sides[-1].workspace == workspace.id and episode.landing_tip == workspace.work.checkout.tip
        if collision.breaks and episode.landing and is_behind and key_of(collision) not in map(key_of, found):
            rest = with_main(workspace, Evidence(), episode.landing)
            yield from (one for one in rest if one.symbols == collision.symbols)


def _landed(before: Workspace, now: Workspace, side: Side) -> Changes | None:
    """The names that the workspace had, if its side's edit is on the main branch now."""
    file = before.footprint.at(side.path)
    on_main = {edit for one in now.work.landed.files if one.path == side.path for edit in edits_of(one)}
    if file is None or on_main.isdisjoint(edits_of(file)) or side.path in now.footprint.present:
        return None
    return Changes(tuple(one for one in before.work.changes.files if one.names))


def _goes_on(decision: Decision, episode: Episode, first: Side, behind: Workspace, changes: Changes | None) -> bool:
    earlier = episode.collision
    rest = _with_main(earlier, first, behind, changes)
    if rest is None or any(key_of(one.collision) == key_of(rest) for one in decision.pod.episodes_of(behind.id)):
        return False
    if rest.unpushed and not is_within_a_clone(decision.pod, earlier):
        return False
    collision = replace(rest, kind=earlier.kind, sides=(first, *rest.sides), landed=True)
    decision.emit(e.CollisionLanded(episode.id, collision, changes, behind.work.checkout.tip))
    shelve(decision, episode, bool(rest.held))
    return True


def _with_main(collision: Collision, first: Side, behind: Workspace, changes: Changes | None) -> Collision | None:
    """The same break, with the main branch in the place of the `first` side."""
    if behind.work.checkout.pushed:
        return None
    paths = {first.path, *(collision.breakage.also if collision.breakage else ())}
    same = (one for one in with_main(behind, Evidence(), changes) if one.symbols == collision.symbols)
    return next((one for one in same if changes or (one.breakage and one.breakage.on_main in paths)), None)
