"""Whether two edits of one file will conflict in git's line merge.

Git conflicts where two hunks overlap or are adjacent, unless they are the same edit. A margin around them only adds
false alarms, and ignoring adjacency misses real conflicts. Put another way: hunks conflict when they touch a common
gap between base lines. Against one base, line numbers name the gaps. Against different bases, anchors do.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator

from schemas.domain.work import ANCHOR_WIDTH, FileChange, Hunk

Hunks = tuple[Hunk, ...]

MAX_EDITS = 20


def touching(ours: FileChange, theirs: FileChange) -> tuple[Hunks, Hunks]:
    """Each side's hunks that conflict with one of the other's."""
    pairs = [(a, b) for a, b in _meeting(ours, theirs) if a.digest != b.digest]
    return _in_order({a for a, _ in pairs}), _in_order({b for _, b in pairs})


def made_by_both(ours: FileChange, theirs: FileChange) -> set[Hunk]:
    """The same edit in the same place, which git takes once."""
    return {hunk for pair in _meeting(ours, theirs) if pair[0].digest == pair[1].digest for hunk in pair}


def shared_symbols(ours: FileChange, theirs: FileChange, field: str) -> tuple[tuple[str, ...], Hunks, Hunks]:
    """The names in `field` that both sides' hunks have, and those hunks. An edit made by both counts for neither."""
    common = made_by_both(ours, theirs)
    a, b = ([hunk for hunk in side.hunks if hunk not in common] for side in (ours, theirs))
    names = {name for hunk in a for name in getattr(hunk, field)} & {n for hunk in b for n in getattr(hunk, field)}
    return (
        tuple(sorted(names)),
        tuple(hunk for hunk in a if names.intersection(getattr(hunk, field))),
        tuple(hunk for hunk in b if names.intersection(getattr(hunk, field))),
    )


def edits_of(file: FileChange) -> tuple[str, ...]:
    """Hashes by which the same change is known elsewhere: of its hunks, and of the file that it made."""
    return (*(hunk.digest for hunk in file.hunks[:MAX_EDITS]), file.digest or file.base_digest)


def holds(file: FileChange, edits: tuple[str, ...]) -> bool:
    """`edits` are as `edits_of` gives them."""
    *hunks, whole = edits
    is_same = whole == (file.digest or file.base_digest)
    return is_same or (bool(hunks) and {*hunks} <= {hunk.digest for hunk in file.hunks})


def is_borrowed(file: FileChange, hunks: Hunks, commits: Collection[str]) -> bool:
    """Whether only these commits can have made these hunks, or with none given, the whole change.

    Going back through the file's versions, a commit is innocent while the version before it has the hunks already.
    """
    suspects: list[str | None] = [None, *(since.commit for since in file.since)]
    for since in file.since:
        later = () if since.digest == file.digest else since.hunks if hunks and since.digest else None
        if later is None or any(a.new_start <= b.new_end and b.new_start <= a.new_end for a in hunks for b in later):
            break
        del suspects[0]
    return all(commit in commits for commit in suspects)


def _in_order(hunks: set[Hunk]) -> Hunks:
    return tuple(sorted(hunks, key=lambda hunk: (hunk.new_start, hunk.new_end)))


def _meeting(ours: FileChange, theirs: FileChange) -> Iterator[tuple[Hunk, Hunk]]:
    return (_by_line if ours.base_digest == theirs.base_digest else _by_anchor)(ours.hunks, theirs.hunks)


def _by_line(ours: Hunks, theirs: Hunks) -> Iterator[tuple[Hunk, Hunk]]:
    for a in ours:
        index = bisect_left(theirs, a.start, key=lambda hunk: hunk.end)
        while index < len(theirs) and theirs[index].start <= a.end:
            yield a, theirs[index]
            index += 1


def _by_anchor(ours: Hunks, theirs: Hunks) -> Iterator[tuple[Hunk, Hunk]]:
    owners = {anchor: hunk for hunk in theirs for anchor in anchors_of(hunk)}
    for a in ours:
        for anchor in anchors_of(a):
            if anchor in owners:
                yield a, owners[anchor]


def anchors_of(hunk: Hunk) -> Iterator[str]:
    return (hunk.anchors[at : at + ANCHOR_WIDTH] for at in range(0, len(hunk.anchors), ANCHOR_WIDTH))
