"""When one side of a merge that breaks lands on the main branch, the episode goes on as the other's break with that.

Until they fetch, their reports cannot show it, and the names that the first side last reported stand in.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.work import Changes
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main_build import with_main
from streams.rules.detectors.table import key_of
from streams.rules.prediction.lines import edits_of
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Pod


def follow(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's, and before its collisions are looked at again."""
    pod = decision.pod
    now = pod.workspaces.get(before.id)
    if not (now and now.work.landed.files and before.has_names):
        return
    on_main = {file.path: {*edits_of(file)} for file in now.work.landed.files}
    landed = {file.path for file in before.work.changes.files if on_main.get(file.path, set()) & {*edits_of(file)}}
    changes = Changes(tuple(file for file in before.work.changes.files if file.names))
    for episode in [*pod.episodes_of(before.id)]:
        earlier = episode.collision
        if not earlier.breaks or earlier.landed or earlier.held or episode.gone or len(earlier.sides) < 2:
            continue
        first, second = earlier.sides if earlier.sides[0].workspace == before.id else earlier.sides[::-1]
        behind = pod.workspaces.get(second.workspace)
        if behind is None or second.pushed_at or first.path not in landed or first.path in now.footprint.present:
            continue
        taken = {key_of(one.collision) for one in pod.episodes_of(behind.id)}
        for rest in with_main(behind, Evidence(), changes):
            if rest.symbols == earlier.symbols and key_of(rest) not in taken:
                collision = replace(rest, kind=earlier.kind, sides=(first, *rest.sides), landed=True)
                decision.emit(e.CollisionLanded(episode.id, collision, changes, behind.work.checkout.tip))


def unfetched(pod: Pod, workspace: Workspace, found: list[Collision]) -> Iterator[Collision]:
    """The workspace's breaks with landings that it has yet to fetch."""
    for episode in pod.episodes_of(workspace.id):
        collision = episode.collision
        is_behind = collision.sides[-1].workspace == workspace.id and episode.landing_tip == workspace.work.checkout.tip
        if collision.breaks and episode.landing and is_behind and key_of(collision) not in map(key_of, found):
            rest = with_main(workspace, Evidence(), episode.landing)
            yield from (one for one in rest if one.symbols == collision.symbols)
