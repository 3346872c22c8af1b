"""Writes a plain save as the little that it changed, where every reader can work out the rest."""

from msgspec import json
from msgspec.structs import replace

from schemas.domain.saves import Saved, retyped, retyping_between
from schemas.domain.work import FileChange
from schemas.events import FileSaved, WorkChanged
from schemas.http.neighbours import MAX_CHANGE_BYTES
from streams.rules.state.pod import Pod


def shortened(pod: Pod, event: WorkChanged) -> FileSaved | None:
    """`pod` is the state before the event. None unless the short form says exactly the same."""
    if len(event.changed) != 1 or (known := pod.workspaces.get(event.workspace)) is None:
        return None
    (after,) = event.changed
    status = after.status
    # The projections apply it to their own copy of the file, and keep none of one that is undone or very long.
    if (before := known.file_at(after.path)) is None or status == "undone" or status == "deleted" or _is_long(before):
        return None
    names = after.names or before.names
    whole = replace(before, digest=after.digest, hunks=after.hunks, since=after.since, names=names)
    if event != WorkChanged(event.workspace, known.member, event.seq, changed=(whole,), flips=event.flips):
        return None
    file = Saved(event.workspace, after.path, event.seq, after.digest)
    if after.path not in pod.leases[event.workspace].saved:
        return FileSaved(file, flips=event.flips, status=status, whole=after)
    retyping = retyping_between(before, after)
    hunks, since = retyped(before, retyping)
    return FileSaved(
        file,
        retyping,
        hunks=None if hunks == after.hunks else after.hunks,
        since=None if since == after.since else after.since,
        names=None if names == before.names else names,
        flips=event.flips,
        status=status,
    )


def _is_long(file: FileChange) -> bool:
    return len(json.encode(file)) > MAX_CHANGE_BYTES
