"""Tells a save that cannot change any collision, so that nothing is compared again for it.

Most saves only put other text in a hunk that was there already. The rules know text by its hashes, and only ever ask
whether two are equal. So if neither the old hashes nor the new ones occur anywhere else, every answer stays the same.
`tests/rules/test_reach.py` checks that passing over such saves changes no event.
"""

from datetime import datetime

from schemas.domain.work import FileChange
from schemas.events import FileSaved, WorkChanged
from streams.rules.detectors import table
from streams.rules.prediction.claims import contested_at, is_an_edit
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.pod import Pod
from streams.rules.work.reach import depends_on_others, resembling


def is_inert(pod: Pod, event: WorkChanged, saved: FileSaved, now: datetime) -> bool:
    """`pod` is the state before the save, of which `event` is the long form."""
    known = pod.workspaces[event.workspace]
    (after,) = event.changed
    retyping = saved.retyped
    if not (retyping and saved.hunks is None and saved.since is None and saved.names is None and is_an_edit(after)):
        return False
    if (retyping.longer and after.names) or not _is_plain(pod, known, after.path, now):
        return False
    before = known.file_at(after.path) or after
    hashes = _changed_hashes(before, after)
    for episode in pod.episodes_of(known.id):
        collision = episode.collision
        if collision.kind != "file" or collision.alike or collision.landed or collision.held:
            return False
        first, second = collision.sides
        other = pod.workspaces.get(second.workspace if first.workspace == known.id else first.workspace)
        if other is None or depends_on_others(other, now):
            return False
        if after.path in (first.path, second.path):
            # After a rebase, a conflict is known again by the hash of its hunk.
            elsewhere = (spot for spot in episode.spots if spot.base != after.base_digest)
            if retyping.longer or any(not hashes.isdisjoint(spot.hashes) for spot in elsewhere):
                return False
    if after.base_digest in hashes or any(version.digest in hashes for version in (*after.since, *after.merged)):
        return False
    contested = contested_at(after.path)
    for other in pod.workspaces.values():
        is_met = other is not known and not table.claims(other, "file").isdisjoint(contested)
        if is_met and (depends_on_others(other, now) or not hashes.isdisjoint(other.hashes)):
            return False
    return not resembling(pod, known, event)


def _is_plain(pod: Pod, known: Workspace, path: str, now: datetime) -> bool:
    """Nothing of the workspace's is waiting to be looked at again, and its work meets no other of its own."""
    work = known.work
    if known.id in pod.stale or pod.judged or depends_on_others(known, now) or work.checkout.inherited:
        return False
    if work.changes.moved_dirs or work.sketch.twin or work.carried.changes.files or work.checkout.pushed:
        return False
    theirs = (side.member for episode in pod.easing for side in pod.episodes[episode].collision.sides)
    if pod.easing and known.member in theirs:
        return False
    return not any(path in (file.path, file.old_path) for file in (*work.main.files, *work.unpushed.changes.files))


def _changed_hashes(before: FileChange, after: FileChange) -> set[str]:
    hashes = {before.digest, after.digest}
    versions = ((old.hunks or (), new.hunks or ()) for old, new in zip(before.since, after.since, strict=True))
    for old, new in ((before.hunks, after.hunks), *versions):
        for one, other in zip(old, new, strict=True):
            if one.digest != other.digest:
                hashes.update((one.digest, other.digest))
    return hashes
