"""What a save most often does to a file's description: one hunk has other text, and what is below it moves.

The log stores that in place of the description, so `retyped` is part of its format and must never change. The types are
written as arrays, since a record is too short for compression to take the fields' names out.
"""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from schemas.domain.work import FileChange, Hunk, Hunks, Versions
from schemas.fields import MAX_HUNKS, Digest, FilePath, Label, Seq

_LAST_LINE = 2**31


class Saved(Struct, frozen=True, array_like=True):
    """In the workspace's report number `seq`, the file has this `digest`."""

    workspace: Label
    path: FilePath
    seq: Seq
    digest: Digest


class Retyping(Struct, frozen=True, array_like=True):
    """The hunk at `index`, counted from 0, now has this `digest`, and is `longer` by so many lines."""

    index: Annotated[int, Meta(ge=0, lt=MAX_HUNKS)]
    digest: Digest
    longer: Annotated[int, Meta(ge=-_LAST_LINE, le=_LAST_LINE)]


def retyping_between(before: FileChange, after: FileChange) -> Retyping | None:
    """A guess, from the first hunk that differs. `retyped` shows how much of the save it explains."""
    for index, (old, new) in enumerate(zip(before.hunks, after.hunks, strict=False)):
        if old != new:
            return Retyping(index, new.digest, new.new_end - old.new_end)
    return None


def retyped(file: FileChange, retyping: Retyping | None) -> tuple[Hunks, Versions]:
    """Its `hunks` and its `since`, where the same lines are a hunk too. What does not fit is left as it is."""
    if retyping is None or retyping.index >= len(file.hunks):
        return file.hunks, file.since
    place = file.hunks[retyping.index]
    longer = retyping.longer

    def moved(hunk: Hunk) -> Hunk:
        is_below = hunk.new_start > place.new_start
        if (is_below and not longer) or hunk.new_end < place.new_end:
            return hunk
        start = hunk.new_start + longer * is_below
        if not 1 <= start <= (end := hunk.new_end + longer) <= _LAST_LINE:
            return hunk
        return replace(hunk, new_start=start, new_end=end, digest=hunk.digest if is_below else retyping.digest)

    since = [replace(one, hunks=(*map(moved, one.hunks),)) if one.hunks else one for one in file.since]
    return (*map(moved, file.hunks),), (*since,)
