"""A branch that takes in the main branch without adapting is broken, though there is no merge left to foresee.

Its reports then show nothing, since a name that is missing resolves to nothing. So the episode stays for as long as the
branch's edits to the two files do, and what those rely on. The main branch may be the local one, whose checkout is then
the collision's other side.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.work import FileChange
from streams.rules.detectors import build
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main_build import with_main
from streams.rules.detectors.table import key_of
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision, derived_id
from streams.rules.state.local_main import landed_side
from streams.rules.state.pod import Episode, Pod

_RELIES = ("renamed_name", "moved_name", "removed_name", "unexported_name", "dropped_import", "changed_signature")


def follow(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's, and before its collisions are looked at again."""
    pod = decision.pod
    if (now := pod.workspaces.get(before.id)) is None:
        return
    episodes = list[Episode]()
    if now.work.checkout.base != before.work.checkout.base:
        episodes += (one for one in _with_main(pod, now) if not _is_foreseen(one, now))
    if now.work.checkout.inherited != before.work.checkout.inherited:
        episodes += _taken_from_local_main(pod, now)
    for episode in episodes:
        collision = episode.collision
        if collision.breakage and not collision.breakage.merged and _is_unadapted(collision, before, now):
            breakage = replace(collision.breakage, merged=_stamp(collision, now))
            decision.emit(e.CollisionChanged(episode.id, replace(collision, breakage=breakage), minor=True))


def standing(pod: Pod, workspace: Workspace, found: list[Collision]) -> Iterator[Collision]:
    """A report from the checkout of the local main branch must not clear it either."""
    for episode in pod.episodes_of(workspace.id):
        collision = episode.collision
        merged = collision.breakage and collision.breakage.merged
        if not merged or episode.gone or collision.held or key_of(collision) in map(key_of, found):
            continue
        parties = key_of(collision).parties
        present = filter(None, map(pod.workspaces.get, parties))
        if workspace.id in parties and any(merged == _stamp(collision, one) for one in present):
            yield collision


def _taken_from_local_main(pod: Pod, now: Workspace) -> Iterator[Episode]:
    for episode in pod.episodes_of(now.id):
        collision = episode.collision
        if collision.breaks and not (episode.gone or collision.held) and (main := landed_side(pod, collision)):
            foreseen = build.between(pod.workspaces[main.workspace], now, Evidence())
            if main.workspace != now.id and all(one.symbols != collision.symbols for one in foreseen):
                yield episode


def _with_main(pod: Pod, workspace: Workspace) -> list[Episode]:
    return [
        one
        for one in pod.episodes_of(workspace.id)
        if (breakage := one.collision.breakage) and breakage.on_main and not (one.gone or one.collision.held)
        if one.collision.sides[-1].workspace == workspace.id
    ]


def _is_foreseen(episode: Episode, now: Workspace) -> bool:
    is_unfetched = bool(episode.landing) and episode.landing_tip == now.work.checkout.tip
    return is_unfetched or any(one.symbols == episode.collision.symbols for one in with_main(now, Evidence()))


def _is_unadapted(collision: Collision, before: Workspace, now: Workspace) -> bool:
    if now.work.checkout.branch != before.work.checkout.branch:
        return False
    is_ours = collision.breakage and collision.breakage.by == now.id
    # If all that it used is still found, the main branch has made up for the change.
    is_repaired = collision.cause in _RELIES and not is_ours and _relied(collision, now) >= _relied(collision, before)
    return _edits(collision, now) == _edits(collision, before) and not is_repaired


def _stamp(collision: Collision, workspace: Workspace) -> str:
    return derived_id(workspace.work.checkout.branch, _edits(collision, workspace), _relied(collision, workspace))


def _edits(collision: Collision, workspace: Workspace) -> list[tuple[str, ...]]:
    return [(file.path, file.status, *_own_edits(file, workspace)) for file in _files(collision, workspace)]


def _own_edits(file: FileChange, workspace: Workspace) -> list[str]:
    """Those from the local main branch come with a rebase and go with a push, and neither adapts anything."""
    inherited = workspace.work.checkout.inherited
    if inherited and is_borrowed(file, (), inherited):
        return []
    own = (hunk.digest for hunk in file.hunks if not (inherited and is_borrowed(file, (hunk,), inherited)))
    return [*own] or [file.digest]


def _relied(collision: Collision, workspace: Workspace) -> int:
    """How many names its new lines find, and how many of its calls fit."""
    uses = (use for file in _files(collision, workspace) if file.names for use in file.names.uses)
    return sum(len(use.lines) * (1 + bool(use.call)) for use in uses)


def _files(collision: Collision, workspace: Workspace) -> list[FileChange]:
    on_main = collision.breakage and collision.breakage.on_main
    paths = collision.sides[-1].path, on_main or collision.sides[0].path
    files = (file for file in workspace.work.changes.files if file.path in paths and _own_edits(file, workspace))
    return sorted(files, key=lambda file: file.path)
