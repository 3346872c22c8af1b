"""Which of a buffer's lines to mark, and how gravely. This runs at each keystroke, and starts one git process.

Only git's own diff puts hunks where its merge will, and the pipeline's rule for lines says which of them conflict.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from connectors.git.diff.hunks import holding, make_hunks
from connectors.git.plumbing import scratch_diff
from connectors.nearby.findings import Neighbour
from podmate.laptop.editor.rivals import Rival, Rivals, as_stored
from schemas.domain.work import FileChange, Hunk
from streams.rules.prediction.lines import touching

Level = Literal["nearby", "unknown", "function", "conflict", "breaks", "duplicate"]


class Mark(NamedTuple):
    """Lines `first` to `last` of the buffer, from 1. `about` is their change to the `lines`, or to the whole `file`, or
    one whose place is a `guess`. `detail` names the shared functions, or says what breaks or is alike.
    """

    first: int
    last: int
    level: Level
    who: Neighbour
    at: float | None
    about: Literal["lines", "file", "guess"] = "lines"
    detail: str = ""


class Break(NamedTuple):
    """A merge that will not build, or a change that is made twice, at this line of our `saved` copy."""

    who: Neighbour
    line: int
    why: str
    saved: bytes
    level: Level = "breaks"


def marks_in(buffer: str, rivals: Rivals, breaks: Sequence[Break]) -> list[Mark]:
    bases = [*{*(one.base for one in rivals.parties if one.base is not None), *(one.saved for one in breaks)}]
    pairs = [(base, as_stored(base, rivals, buffer)) for base in bases]
    ours = {
        base: make_hunks(None, base, text, edits, rivals.keyed, False)
        for (base, text), edits in zip(pairs, scratch_diff.edits(pairs), strict=True)
    }
    found = list[Mark]()
    for rival in rivals.parties:
        marks = [*_of_lines(rival, ours[rival.base])] if rival.base is not None else []
        is_unexplained = rival.who.conflict and all(mark.level != "conflict" for mark in marks)
        # That verdict is on the saved file. It stands where lines do not explain it, as when both rename the file.
        stands = is_unexplained and as_stored(rivals.saved, rivals, buffer) == rivals.saved
        if whole := _of_file(rival, ours[rival.base] if rival.base is not None else None, stands):
            marks.append(whole)
        found += (mark._replace(level="nearby", detail="") if rival.mild else mark for mark in marks)
    for one in breaks:
        first, last = _in_buffer(one.line, one.line + 1, ours[one.saved])
        found.append(Mark(first, last, one.level, one.who, one.who.reported_at, detail=one.why))
    return sorted(found, key=lambda mark: mark[:2])


def _of_file(rival: Rival, ours: tuple[Hunk, ...] | None, conflicts: bool) -> Mark | None:
    level: Level = "unknown" if ours is None and rival.who.unknown else "nearby"
    if rival.moved_apart:
        level = "conflict"
    elif rival.who.status == "deleted" and ours is not None:
        level = "conflict" if _without(ours, rival.inherited) else "nearby"
    elif conflicts or (ours is None and rival.who.conflict):
        level = "conflict"
    elif ours is not None and rival.who.status != "renamed":
        return None
    return Mark(1, 1, level, rival.who, rival.at, "file")


def _of_lines(rival: Rival, ours: tuple[Hunk, ...]) -> Iterator[Mark]:
    # An edit that both have made is no one's.
    mine = _without(ours, (*rival.hunks, *rival.inherited))
    theirs = _without(rival.hunks, ours)
    contested = set[Hunk]()
    if rival.merge in ("unset", "binary"):
        contested.update(theirs if mine else ())
    elif rival.merge != "union":
        contested.update(touching(*(FileChange("", "modified", hunks=side) for side in (mine, theirs)))[1])
    edited = [one for one in rival.functions if _reaches(mine, one.first, one.last)]
    for hunk in theirs:
        if hunk in contested:
            yield Mark(*_in_buffer(hunk.start, hunk.end, ours, wide=True), "conflict", rival.who, rival.at)
        else:
            shared = ", ".join(one.name for one in holding(edited, hunk.start, hunk.end))
            span = _in_buffer(hunk.start, hunk.end, ours)
            yield Mark(*span, "function" if shared else "nearby", rival.who, rival.at, detail=shared)
    for hunk in rival.astray:
        yield Mark(*_in_buffer(hunk.start, hunk.end, ours), "nearby", rival.who, rival.at, "guess")


def _without(hunks: tuple[Hunk, ...], others: tuple[Hunk, ...]) -> tuple[Hunk, ...]:
    same = {(one.start, one.digest) for one in others}
    return tuple(one for one in hunks if (one.start, one.digest) not in same)


def _reaches(hunks: tuple[Hunk, ...], first: int, last: int) -> bool:
    """As `holding` has it, from the function's side."""
    index = bisect_left(hunks, first + 1, key=lambda hunk: hunk.end)
    return index < len(hunks) and hunks[index].start <= last


def _in_buffer(start: int, end: int, ours: tuple[Hunk, ...], wide: bool = False) -> tuple[int, int]:
    """Base lines [start, end), with our edits of them, and if `wide` those next to them. No lines is the one before."""
    index = bisect_left(ours, start + (not wide), key=lambda hunk: hunk.end)
    first = start + (ours[index - 1].new_end - ours[index - 1].end if index else 0)
    stop = first + end - start
    while index < len(ours) and (hunk := ours[index]).start < end + wide:
        if hunk.start <= start:
            first = hunk.new_start
        stop = hunk.new_end + max(end - hunk.end, 0)
        index += 1
    return (first, stop - 1) if stop > first else (max(first - 1, 1),) * 2
