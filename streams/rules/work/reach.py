"""Which other workspaces a report has to be compared with, so that its cost does not grow with the pod.

A save changes a few files. For a teammate who has none of those, comparing again would only repeat the last result.
`tests/rules/test_reach.py` checks that leaving them out changes no event.
"""

from datetime import datetime

from msgspec.structs import replace

from schemas.domain.work import Changes, Work, as_spelled_anywhere
from schemas.events import WorkChanged, WorkWithdrawn
from streams.rules.detectors import table
from streams.rules.prediction.claims import contested_by, is_an_edit
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod

MANY_FILES = 50


def reach_of(pod: Pod, event: WorkChanged | WorkWithdrawn, now: datetime) -> set[str] | None:
    """Of a plain save, in the state before it. None if the event may bear on any of the workspace's episodes."""
    known = pod.workspaces.get(event.workspace)
    if known is None or not isinstance(event, WorkChanged) or not _is_a_save(event) or known.id in pod.stale:
        return None
    if known.work.changes.moved_dirs or depends_on_others(known, now):
        return None
    paths = {*event.cleared, *(file.path for file in event.changed)}
    replaced = tuple(file for file in known.work.changes.files if file.path in paths)
    before, after = (Work(known.work.checkout, Changes(files)) for files in (replaced, event.changed))
    reach = _claiming(pod, before, after) | resembling(pod, known, event)
    for episode in pod.episodes_of(known.id):
        first, second = episode.collision.sides[0].workspace, episode.collision.sides[-1].workspace
        other = pod.workspaces.get(party := second if first == known.id else first)
        # No name leads to the other side of a break that has been merged.
        is_merged = episode.collision.breakage and episode.collision.breakage.merged
        if episode.gone or other is None or episode.collision.alike or is_merged or depends_on_others(other, now):
            reach.add(party)
    return reach - {known.id}


def paths_of(pod: Pod, event: WorkChanged | WorkWithdrawn, reach: set[str], now: datetime) -> frozenset[str] | None:
    """In a workspace with many files, the only shared files whose collisions a plain save can change.

    That holds where every party has only edited those files in place.
    """
    known = pod.workspaces[event.workspace]
    if not isinstance(event, WorkChanged) or len(known.work.changes.files) < MANY_FILES:
        return None
    if resembling(pod, known, event) or any(one.collision.alike for one in pod.episodes_of(known.id)):
        return None
    paths = frozenset((*event.cleared, *(file.path for file in event.changed)))
    parties = [pod.workspaces.get(party) for party in (known.id, *reach)]
    contested = contested_by(paths)
    names = {*map(as_spelled_anywhere, paths)}
    for party in parties:
        if not party or depends_on_others(party, now) or not contested.isdisjoint(party.claims_beyond_edits):
            return None
        # One's file is another's folder.
        if not contested & table.claims(party, "file") <= names:
            return None
    is_settling = any(pod.episodes[episode].gone for episode in pod.filed.get(known.id, ()) if episode in pod.easing)
    return paths if all(map(is_an_edit, event.changed)) and not is_settling else None


def whole_reach(pod: Pod, workspace: Workspace) -> set[str]:
    """Every workspace that it can collide with."""
    return (
        _claiming(pod, workspace.work) | table.resembling(workspace, pod.workspaces.values()) | _judged(pod, workspace)
    )


def resembling(pod: Pod, known: Workspace, event: WorkChanged) -> set[str]:
    """Those that it looks like after the save, or is said to."""
    sketch = event.sketch or known.work.sketch
    if not (sketch.bits or event.flips or known.sketches):
        return set()
    after = replace(known, work=replace(known.work, sketch=sketch.flipped(event.flips)))
    return table.resembling(after, pod.workspaces.values()) | _judged(pod, known)


def _judged(pod: Pod, workspace: Workspace) -> set[str]:
    pairs = ({line[0] for line in one.lines} for one in pod.judged.values() if one.verdict == "duplicate")
    return {party for pair in pairs if workspace.id in pair for party in pair}


def _claiming(pod: Pod, *works: Work) -> set[str]:
    return {
        other.id
        for kind, keys in {contest for work in works for contest in table.contests(work).items()}
        for other in pod.workspaces.values()
        if not keys.isdisjoint(table.claims(other, kind))
    }


def _is_a_save(event: WorkChanged) -> bool:
    rest = event.checkout, event.moved_dirs, event.main, event.parked, event.landed, event.carried, event.stops
    return bool(event.changed or event.cleared) and all(part is None for part in (*rest, event.unpushed))


def depends_on_others(workspace: Workspace, now: datetime) -> bool:
    """Whose a commit is turns on third parties' reports, and being dormant on the time."""
    work = workspace.work
    has_received = work.checkout.received or (work.parked and any(one.checkout.received for one in work.parked))
    return bool(has_received) or workspace.is_dormant(now)
