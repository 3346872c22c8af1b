"""A branch that takes in the main branch without adapting is broken, though there is no merge left to foresee.

Its reports then show nothing, since a name that is missing resolves to nothing. So the episode stays for as long as the
branch's edits to the two files do, and what those rely on. The same goes for one that takes in the collision's other
side or the local main branch, and for that branch if it takes the work in. Whoever has merged is then the last side.
"""

from collections.abc import Iterator, Set

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.work import FileChange
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main_build import with_main
from streams.rules.detectors.table import key_of
from streams.rules.prediction.collisions import held_back
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision, derived_id
from streams.rules.state.local_main import local_main_for
from streams.rules.state.pod import Episode, Pod
from streams.rules.work.taken_edits import edits_at, is_taken_by_local_main, taken_edits, taken_from_local_main

_RELIES = ("renamed_name", "moved_name", "removed_name", "unexported_name", "dropped_import", "changed_signature")


def follow(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's, and before its collisions are looked at again."""
    pod = decision.pod
    if (now := pod.workspaces.get(before.id)) is None:
        return
    for episode in [one for one in pod.episodes_of(now.id) if _may_be_repaired(one, before, now)]:
        decision.emit(e.CollisionCleared(episode.id))
    for episode in _with_main(pod, now) if now.work.checkout.base != before.work.checkout.base else ():
        if _is_unmerged(episode) and not _is_foreseen(episode, now) and _is_unadapted(episode.collision, before, now):
            decision.emit(e.CollisionChanged(episode.id, _as_merged(episode.collision, now), minor=True))
    for episode in [*filter(_is_unmerged, pod.episodes_of(now.id))]:
        collision = episode.collision
        if (taken := taken_edits(pod, episode, before, now)) and _is_unadapted(collision, before, now, taken):
            sides = collision.sides[::-1] if collision.sides[0].line == now.line else collision.sides
            _go_on(decision, episode, replace(collision, sides=sides), now)
        elif (taken := taken_from_local_main(episode, before, now)) and any(
            _is_unadapted(collision, line, now, taken) for line in before.lines_on(now.work.checkout.branch)
        ):
            _go_on(decision, episode, collision, now)
    if now.work.checkout.is_local_main and now.work.checkout.head != before.work.checkout.head:
        _follow_local_main(decision, before, now)


def _follow_local_main(decision: Decision, before: Workspace, main: Workspace) -> None:
    pod = decision.pod
    for episode in [one for one in pod.episodes.values() if _is_with_main(one.collision)]:
        collision = episode.collision
        if local_main_for(pod, collision) is main and is_taken_by_local_main(episode, before, main):
            assert collision.breakage
            checkout = main.work.checkout
            side = replace(collision.sides[-1], workspace=main.id, checkout=checkout.name, branch=checkout.branch)
            breakage = replace(collision.breakage, by=collision.breakage.by and main.id)
            moved = replace(collision, sides=(*collision.sides[:-1], side), breakage=breakage)
            others = (one for one in pod.episodes_of(main.id) if one.id != episode.id)
            if all(key_of(one.collision) != key_of(moved) for one in others):
                _go_on(decision, episode, moved, main)


def _go_on(decision: Decision, episode: Episode, collision: Collision, now: Workspace) -> None:
    """Parked work that has been merged is parked no longer."""
    if episode.told or _is_with_main(collision):
        collision = _unparked(collision, episode)
    is_minor = not episode.gone and collision.held == episode.collision.held
    decision.emit(e.CollisionChanged(episode.id, _as_merged(collision, now), minor=is_minor))


def _unparked(collision: Collision, episode: Episode) -> Collision:
    is_parked = collision.held == "parked"
    return replace(collision, held=None, severity=episode.told or "critical") if is_parked else collision


def standing(pod: Pod, workspace: str, found: list[Collision]) -> Iterator[Collision]:
    """Nothing that the other side does can clear it, even going away."""
    for episode in pod.episodes_of(workspace):
        collision = episode.collision
        merged = collision.breakage and collision.breakage.merged
        if not merged or episode.gone or collision.held not in (None, "review", "parked"):
            continue
        key = key_of(collision)
        present = filter(None, map(pod.workspaces.get, key.parties))
        is_unseen = workspace in key.parties and key not in map(key_of, found)
        lines = (line for one in present for line in (one, *one.parked)) if is_unseen else ()
        if broken := next((line for line in lines if merged == _stamp(collision, line)), None):
            yield held_back(collision, "parked") if broken.is_parked else _unparked(collision, episode)


def _is_unmerged(episode: Episode) -> bool:
    breakage = episode.collision.breakage
    return bool(breakage and not breakage.merged)


def _may_be_repaired(episode: Episode, before: Workspace, now: Workspace) -> bool:
    """Where the broken code came from another branch, so may its fix, and the stamp would not show that."""
    collision = episode.collision
    if episode.gone or not (collision.breakage and collision.breakage.merged):
        return False
    if collision.breakage.on_main and not (collision.unpushed or now.work.checkout.is_local_main):
        return False
    if collision.sides[-1].line != now.line or before.line != now.line:
        return False
    if now.work.checkout.base != before.work.checkout.base:
        return False
    has_changed = any(edits_at(now, path) != edits_at(before, path) for path in _paths(collision))
    return has_changed and all(file.path != collision.path for file in _files(collision, now))


def _as_merged(collision: Collision, now: Workspace) -> Collision:
    assert collision.breakage
    return replace(collision, breakage=replace(collision.breakage, merged=_stamp(collision, now)))


def _with_main(pod: Pod, workspace: Workspace) -> list[Episode]:
    return [
        one
        for one in pod.episodes_of(workspace.id)
        if _is_with_main(one.collision) and not (one.gone or one.collision.held)
        if one.collision.sides[-1].workspace == workspace.id
    ]


def _is_with_main(collision: Collision) -> bool:
    return bool(collision.breakage and collision.breakage.on_main)


def _is_foreseen(episode: Episode, now: Workspace) -> bool:
    is_unfetched = bool(episode.landing) and episode.landing_tip == now.work.checkout.tip
    return is_unfetched or any(one.symbols == episode.collision.symbols for one in with_main(now, Evidence()))


def _is_unadapted(collision: Collision, before: Workspace, now: Workspace, taken: Set[str] = frozenset()) -> bool:
    """`taken` are the other side's edits."""
    if now.work.checkout.branch != before.work.checkout.branch:
        return False
    is_ours = collision.breakage and collision.breakage.by == now.id
    # If all that it used is still found, the main branch has made up for the change.
    is_repaired = collision.cause in _RELIES and not is_ours and _relied(collision, now) >= _relied(collision, before)
    old, new = (
        {(file.path, edit) for file in _files(collision, one) for edit in _own_edits(file, one) if edit not in taken}
        for one in (before, now)
    )
    return old == new and not is_repaired


def _stamp(collision: Collision, workspace: Workspace) -> str:
    return derived_id(workspace.work.checkout.branch, _edits(collision, workspace), _relied(collision, workspace))


def _edits(collision: Collision, workspace: Workspace) -> list[tuple[str, ...]]:
    return [(file.path, file.status, *_own_edits(file, workspace)) for file in _files(collision, workspace)]


def _own_edits(file: FileChange, workspace: Workspace) -> list[str]:
    """Those from another branch come with a merge and go when that lands, and neither adapts anything."""
    others = {*workspace.work.checkout.inherited, *workspace.work.checkout.received}
    if others and is_borrowed(file, (), others):
        return []
    own = (hunk.digest for hunk in file.hunks if not (others and is_borrowed(file, (hunk,), others)))
    return [*own] or [file.digest]


def _relied(collision: Collision, workspace: Workspace) -> int:
    """How many names its new lines find, and how many of its calls fit."""
    uses = (use for file in _files(collision, workspace) if file.names for use in file.names.uses)
    return sum(len(use.lines) * (1 + bool(use.call)) for use in uses)


def _files(collision: Collision, workspace: Workspace) -> list[FileChange]:
    paths = _paths(collision)
    files = (file for file in workspace.work.changes.files if file.path in paths and _own_edits(file, workspace))
    return sorted(files, key=lambda file: file.path)


def _paths(collision: Collision) -> tuple[str, str]:
    on_main = collision.breakage.on_main if collision.breakage else ""
    return collision.sides[-1].path, on_main or collision.sides[0].path
