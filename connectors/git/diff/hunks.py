"""Turns a file's edits into the hunks that are reported: ranges, keyed hashes and names."""

from connectors.git.diff.anchors import name_gaps
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.scratch_diff import Edit, split_lines
from connectors.git.syntax.captures import Definition
from connectors.git.syntax.symbols import definitions, edited_definitions, heads
from schemas.domain.work import ANCHOR_WIDTH, Hunk
from schemas.fields import MAX_SYMBOLS

MAX_ANCHORS = 4_000
"""For each file. A hunk that does not fit is anchored at its ends alone."""


def digests(old: bytes, new: bytes, edits: list[Edit], keyed: Keyed) -> list[str]:
    before, after = split_lines(old), split_lines(new)
    return [
        keyed(b"".join(before[start - 1 : end - 1]), b"".join(after[new_start - 1 : new_end - 1]))
        for start, end, new_start, new_end in edits
    ]


def make_hunks(
    path: str | None, old: bytes, new: bytes, edits: list[Edit], keyed: Keyed, anchored: bool
) -> tuple[Hunk, ...]:
    """With no `path`, nothing is parsed and the hunks name no symbols."""
    gaps = _gaps(edits) if anchored else [[] for _ in edits]
    names = name_gaps(split_lines(old), (gap for some in gaps for gap in some), keyed) if anchored and edits else {}
    before = list[Definition]()
    after = list[Definition]()
    existing = set[tuple[object, ...]]()
    if path and edits:
        old_head, new_head = heads(path, old, new, edits)
        before, after = definitions(path, old_head, edits), edited_definitions(path, old_head, new_head, edits)
        existing = {definition[:2] for definition in before}
        # A name that is new at the edits may have moved there from elsewhere in the file.
        if any(definition[:2] not in existing for definition in after):
            existing = {definition[:2] for definition in definitions(path, old)}
    functions = [definition for definition in before if definition.is_function]
    kept = [definition for definition in after if definition.is_function and definition[:2] in existing]
    added = [definition for definition in after if definition[:2] not in existing]
    return tuple(
        Hunk(
            *edit,
            digest=digest,
            anchors="".join(names[gap] for gap in touched),
            symbols=_symbols(holding(functions, *edit[:2]) + holding(kept, *edit[2:]), keyed),
            defines=_symbols([new for new in added if edit.new_start <= new.line < edit.new_end], keyed),
        )
        for edit, digest, touched in zip(edits, digests(old, new, edits, keyed), gaps, strict=True)
    )


def _gaps(edits: list[Edit]) -> list[list[int]]:
    room = MAX_ANCHORS
    gaps = []
    for start, end, _, _ in edits:
        gaps.append([*range(start, end + 1)] if end - start < room else sorted({start, end}))
        room -= len(gaps[-1])
    return gaps


def holding(functions: list[Definition], start: int, end: int) -> list[Definition]:
    """The functions that hold any of lines [start, end), or the place between two lines if there are none."""
    return [function for function in functions if function.first < end and start <= function.last]


def _symbols(found: list[Definition], keyed: Keyed) -> tuple[str, ...]:
    names = (one.name[-200:] + (f"#{keyed(one.parameters)[:ANCHOR_WIDTH]}" if one.parameters else "") for one in found)
    return tuple(dict.fromkeys(names))[:MAX_SYMBOLS]
