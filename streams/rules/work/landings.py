"""When one side of a conflict lands on the main branch, the other's conflict has just become certain.

So the episode does not clear. It goes on as that member's conflict with the main branch, which they know of already.
Until they fetch, their reports cannot show it, and what the first side reported of the landing stands in.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import Changes, FileChange
from streams.rules.detectors.interface import Evidence, Key
from streams.rules.detectors.main import with_main
from streams.rules.detectors.table import key_of
from streams.rules.episodes.lifecycle import shelve, unless_held
from streams.rules.prediction.collisions import Borrowed
from streams.rules.prediction.lines import edits_of
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.local_main import is_within_a_clone
from streams.rules.state.pod import Episode, Pod

_AS_WITH_MAIN = ("severity", "cause", "conflict", "held", "target", "unpushed", "driver")


def is_on_main(pod: Pod, collision: Collision) -> bool:
    """Whether one side has fetched the other's change as part of the main branch, before its author has."""
    if collision.conflict:
        for side, other in (collision.sides, collision.sides[::-1]):
            theirs = pod.workspaces[other.workspace]
            on_main = pod.workspaces[side.workspace].on_main.get(other.path)
            changed = theirs.footprint.at(other.path)
            if on_main and changed and _holds(on_main, changed):
                return True
    return False


def follow(
    decision: Decision,
    reporter: Workspace,
    found: list[Collision],
    borrowed: Borrowed,
    among: Callable[[Collision], bool] = lambda _: True,
) -> None:
    """Turn the reporting member's conflicts that have ended into landed ones, where they are.

    `among` picks those of the reporter's episodes that `found` speaks for.
    """
    pod = decision.pod
    still = {key_of(collision) for collision in found if collision.conflict}
    own = (one.id for one in pod.episodes_of(reporter.id) if one.collision.conflict and among(one.collision))
    gone = (one for one in pod.easing if pod.episodes[one].gone)
    episodes = (pod.episodes[one] for one in dict.fromkeys((*own, *gone)))
    ended = [episode for episode in episodes if _has_ended(episode, reporter, still)]
    parties = {side.workspace for episode in ended for side in episode.collision.sides}
    taken = {key_of(episode.collision) for party in parties for episode in pod.episodes_of(party)}
    fetched: dict[str, dict[str, Collision]] = {}
    for episode in ended:
        for first, second in (episode.collision.sides, episode.collision.sides[::-1]):
            behind = pod.workspaces.get(second.workspace)
            path = episode.collision.path
            if (
                behind is None
                or second.pushed_at
                or Key("main", path, frozenset([behind.id])) in taken
                or first.member in pod.paused
            ):
                continue
            if behind.id not in fetched:
                fetched[behind.id] = {collision.path: collision for collision in with_main(behind, Evidence(borrowed))}
            collision = fetched[behind.id].get(path)
            changes = None
            if collision is None and (changes := _landed(pod, first, behind, path)):
                collision = _at(path, behind, borrowed, changes)
            if collision and _may_be(pod, episode, first, collision):
                taken.add(key_of(collision))
                _land(decision, episode, first, collision, changes, _tip(behind))
                break


def note_leaving(decision: Decision, before: Workspace, cleared: Iterable[Episode]) -> None:
    """A branch may be deleted long before anyone fetches its merge. Its edits will be known again when they do."""
    files = {file.path: file for line in (*before.parked, before) for file in line.work.changes.files}
    for episode in cleared:
        collision = episode.collision
        if (
            episode.intervention
            and collision.conflict
            and KINDS[collision.kind].is_shared_file
            and not collision.landed
        ):
            gone, stays = collision.sides if collision.sides[0].workspace == before.id else collision.sides[::-1]
            # Only what was committed can land without being seen again.
            if gone.path in files and files[gone.path].since:
                decision.emit(
                    e.EditsLeft(episode.intervention, stays.member, collision.path, edits_of(files[gone.path]))
                )


def unfetched(pod: Pod, workspace: Workspace, found: list[Collision], borrowed: Borrowed) -> Iterator[Collision]:
    """The workspace's conflicts with landings that it has yet to fetch."""
    known = {collision.path for collision in found if collision.kind == "main"}
    for episode in pod.episodes_of(workspace.id):
        if episode.landing and episode.collision.sides[-1].workspace == workspace.id:
            path = episode.collision.path
            is_behind = episode.landing_tip == _tip(workspace)
            if is_behind and path not in known and (collision := _at(path, workspace, borrowed, episode.landing)):
                yield collision


def _has_ended(episode: Episode, reporter: Workspace, still: set[Key]) -> bool:
    """Those of the member's other workspaces count too, since a removed worktree's landing is told by another."""
    collision = episode.collision
    if (
        not KINDS[collision.kind].is_shared_file
        or not collision.conflict
        or collision.landed
        or reporter.member not in collision.engineers
    ):
        return False
    is_own = any(side.workspace == reporter.id for side in collision.sides)
    return collision.held not in ("review", "other_target") and (
        key_of(collision) not in still if is_own else episode.gone
    )


def _may_be(pod: Pod, episode: Episode, first: Side, rest: Collision) -> bool:
    """Whether this conflict with the main branch can be the one with the `first` side."""
    if first.line == rest.sides[0].line:
        return False
    return not rest.unpushed or is_within_a_clone(pod, episode.collision)


def _land(
    decision: Decision, episode: Episode, first: Side, rest: Collision, changes: Changes | None, tip: str
) -> None:
    rest = unless_held(decision.pod, rest, decision.at)
    how = {name: getattr(rest, name) for name in _AS_WITH_MAIN}
    collision = replace(episode.collision, sides=(replace(first, rebase=None), *rest.sides), landed=True, **how)
    decision.emit(e.CollisionLanded(episode.id, collision, changes, tip))
    shelve(decision, episode, bool(rest.held))


def _at(path: str, workspace: Workspace, borrowed: Borrowed, changes: Changes) -> Collision | None:
    return next(
        (collision for collision in with_main(workspace, Evidence(borrowed), changes) if collision.path == path), None
    )


def _landed(pod: Pod, side: Side, behind: Workspace, path: str) -> Changes | None:
    for workspace in pod.workspaces.values():
        if workspace.member == side.member and _tip(workspace) != _tip(behind) and workspace.shares_repo_with(behind):
            landed = workspace.work.landed
            if files := tuple(file for file in landed.files if {file.path, file.origin} & {side.path, path}):
                return Changes(files, landed.moved_dirs)
    return None


def _tip(workspace: Workspace) -> str:
    return workspace.work.checkout.tip


def _holds(on_main: FileChange, changed: FileChange) -> bool:
    if on_main.digest == changed.digest:
        return on_main.status == changed.status
    edits = {hunk.digest for hunk in changed.hunks}
    return bool(edits) and edits <= {hunk.digest for hunk in on_main.hunks}
