"""A branch that takes in the main branch without adapting is broken, though there is no merge left to foresee.

Its reports then show nothing, since a name that is missing resolves to nothing. So the episode stays for as long as the
branch's edits to the two files do, and what those rely on.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.work import FileChange
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main_build import with_main
from streams.rules.detectors.table import key_of
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision, derived_id
from streams.rules.state.pod import Episode, Pod

_RELIES = ("renamed_name", "moved_name", "removed_name", "unexported_name", "dropped_import", "changed_signature")


def follow(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's, and before its collisions are looked at again."""
    now = decision.pod.workspaces.get(before.id)
    if now is None or now.work.checkout.base == before.work.checkout.base:
        return
    for episode in _with_main(decision.pod, now):
        collision = episode.collision
        if collision.breakage and not collision.breakage.merged and _is_unadapted(episode, before, now):
            breakage = replace(collision.breakage, merged=_stamp(collision, now))
            decision.emit(e.CollisionChanged(episode.id, replace(collision, breakage=breakage), minor=True))


def standing(pod: Pod, workspace: Workspace, found: list[Collision]) -> Iterator[Collision]:
    for episode in _with_main(pod, workspace):
        collision = episode.collision
        merged = collision.breakage and collision.breakage.merged
        if merged and merged == _stamp(collision, workspace) and key_of(collision) not in map(key_of, found):
            yield collision


def _with_main(pod: Pod, workspace: Workspace) -> list[Episode]:
    return [
        one
        for one in pod.episodes_of(workspace.id)
        if (breakage := one.collision.breakage) and breakage.on_main and not (one.gone or one.collision.held)
        if one.collision.sides[-1].workspace == workspace.id
    ]


def _is_unadapted(episode: Episode, before: Workspace, now: Workspace) -> bool:
    collision = episode.collision
    checkout = now.work.checkout
    is_unfetched = episode.landing and episode.landing_tip == checkout.tip
    is_foreseen = any(one.symbols == collision.symbols for one in with_main(now, Evidence()))
    if is_unfetched or is_foreseen or checkout.branch != before.work.checkout.branch:
        return False
    is_ours = collision.breakage and collision.breakage.by
    # If all that it used is still found, the main branch has made up for the change.
    is_repaired = collision.cause in _RELIES and not is_ours and _relied(collision, now) >= _relied(collision, before)
    return _edits(collision, now) == _edits(collision, before) and not is_repaired


def _stamp(collision: Collision, workspace: Workspace) -> str:
    return derived_id(workspace.work.checkout.branch, _edits(collision, workspace), _relied(collision, workspace))


def _edits(collision: Collision, workspace: Workspace) -> list[tuple[str, ...]]:
    return [
        (file.path, file.status, *([hunk.digest for hunk in file.hunks] or [file.digest]))
        for file in _files(collision, workspace)
    ]


def _relied(collision: Collision, workspace: Workspace) -> int:
    """How many names its new lines find, and how many of its calls fit."""
    uses = (use for file in _files(collision, workspace) if file.names for use in file.names.uses)
    return sum(len(use.lines) * (1 + bool(use.call)) for use in uses)


def _files(collision: Collision, workspace: Workspace) -> list[FileChange]:
    paths = collision.sides[-1].path, collision.breakage and collision.breakage.on_main
    return sorted((file for file in workspace.work.changes.files if file.path in paths), key=lambda file: file.path)
