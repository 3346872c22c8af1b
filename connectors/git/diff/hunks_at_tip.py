"""Names the places of a workspace's hunks in the main branch's latest version of the file too.

Teammates who started from different commits have different lines around the same place. Once both have fetched, they
have that version in common.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from connectors.git.diff.anchors import name_gaps
from connectors.git.diff.hunks import MAX_ANCHORS
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.scratch_diff import split_lines
from schemas.domain.work import ANCHOR_WIDTH, FileChange, Hunk


def anchored_at_tip(file: FileChange, on_main: FileChange, latest: bytes, keyed: Keyed) -> FileChange:
    """Both are changes from one base, and `latest` is the text that the main branch's made."""
    room = MAX_ANCHORS // 2
    gaps = list[list[int]]()
    for hunk in file.hunks:
        ends = [*_moved(hunk.start, on_main.hunks), *_moved(hunk.end, on_main.hunks)]
        fits = ends and max(ends) - min(ends) < room
        gaps.append([*range(min(ends), max(ends) + 1)] if ends and fits else ends)
        room -= len(gaps[-1])
    names = name_gaps(split_lines(latest), (gap for some in gaps for gap in some), keyed)

    def anchored(hunk: Hunk, some: list[int]) -> Hunk:
        known = {hunk.anchors[at : at + ANCHOR_WIDTH] for at in range(0, len(hunk.anchors), ANCHOR_WIDTH)}
        more = dict.fromkeys(names[gap] for gap in some if gap in names and names[gap] not in known)
        return replace(hunk, anchors=hunk.anchors + "".join(more))

    return replace(file, hunks=tuple(map(anchored, file.hunks, gaps)))


def _moved(gap: int, edits: tuple[Hunk, ...]) -> Iterator[int]:
    """Nowhere if the lines on both sides were replaced, and to both ends of what was inserted there."""
    shift = 0
    for edit in edits:
        if gap < edit.start:
            break
        if gap <= edit.end:
            yield from [edit.new_start] * (gap == edit.start) + [edit.new_end] * (gap == edit.end)
            return
        shift = edit.new_end - edit.end
    yield gap + shift
