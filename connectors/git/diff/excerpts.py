"""The parts of a change, or of a file with conflict markers, that are worth showing. Lines have no endings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.scratch_diff import Edit, split_lines
from schemas.domain.work import Span

CONTEXT = 3

_OPENS = re.compile(rb"<{7,} ")
_CLOSES = re.compile(rb">{7,} ")


class Texts(NamedTuple):
    before: bytes
    after: bytes


class Excerpt(NamedTuple):
    """`elsewhere` counts the edits that are not in it."""

    lines: list[str]
    elsewhere: int = 0


def where_they_meet(theirs: Texts, ours: Texts | None, named: Sequence[Span], whole: bool) -> Excerpt:
    """Their edits that touch ours or are in the `named` lines of their copy, as a unified diff. With none, all."""
    ours = ours or Texts(theirs.before, theirs.before)
    edits, own, between_bases = scratch_diff.edits([theirs, ours, (ours.before, theirs.before)])
    mine = [(_moved(edit.start, between_bases, False), _moved(edit.end, between_bases, True)) for edit in own]
    meeting = [
        edit
        for edit in edits
        if any(start <= edit.end and edit.start <= end for start, end in mine)
        or any(first < max(edit.new_end, edit.new_start + 1) and edit.new_start - 1 <= last for first, last in named)
    ]
    chosen = set(edits if whole or not meeting else meeting)
    groups = [group for group in _near_each_other(edits) if not chosen.isdisjoint(group)]
    before, after = split_lines(theirs.before), split_lines(theirs.after)
    lines = [line for group in groups for line in _hunk(group, before, after)]
    return Excerpt(lines, len(edits) - sum(map(len, groups)))


def conflicts_in(text: bytes) -> list[str]:
    """Each conflict with the lines around it, under the number of its first line."""
    lines = split_lines(text)
    regions = list[list[int]]()
    for place, line in enumerate(lines):
        if _OPENS.match(line) and not (regions and place - CONTEXT <= regions[-1][1]):
            regions.append([max(place - CONTEXT, 0), len(lines)])
        elif regions and (_OPENS.match(line) or _CLOSES.match(line)):
            regions[-1][1] = place + 1 + CONTEXT if _CLOSES.match(line) else len(lines)
    return [text for start, end in regions for text in (f"@@ line {start + 1} @@", *map(_text, lines[start:end]))]


def _moved(line: int, edits: list[Edit], is_end: bool) -> int:
    """Where a line is after these edits. One that they replaced is at that end of what replaced it."""
    shift = 0
    for edit in edits:
        if line < edit.start:
            break
        if line < edit.end:
            return edit.new_end if is_end else edit.new_start
        shift = edit.new_end - edit.end
    return line + shift


def _near_each_other(edits: list[Edit]) -> list[list[Edit]]:
    groups = list[list[Edit]]()
    for edit in edits:
        if groups and edit.start - groups[-1][-1].end <= 2 * CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _hunk(group: list[Edit], before: list[bytes], after: list[bytes]) -> Iterator[str]:
    first, last = group[0], group[-1]
    lead = min(CONTEXT, first.start - 1)
    tail = min(CONTEXT, len(before) + 1 - last.end)
    old = _range(first.start - lead, last.end + tail)
    new = _range(first.new_start - lead, last.new_end + tail)
    yield f"@@ -{old} +{new} @@"
    place = first.start - lead
    for edit in group:
        yield from _marked(" ", before[place - 1 : edit.start - 1])
        yield from _marked("-", before[edit.start - 1 : edit.end - 1])
        yield from _marked("+", after[edit.new_start - 1 : edit.new_end - 1])
        place = edit.end
    yield from _marked(" ", before[place - 1 : place - 1 + tail])


def _range(start: int, end: int) -> str:
    return f"{start if end > start else start - 1},{end - start}"


def _marked(mark: str, lines: list[bytes]) -> Iterator[str]:
    for line in lines:
        yield mark + _text(line)
        if not line.endswith(b"\n"):
            yield "\\ No newline at end of file"


def _text(line: bytes) -> str:
    return line.removesuffix(b"\n").removesuffix(b"\r").decode("utf-8", "backslashreplace")
