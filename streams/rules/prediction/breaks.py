"""Where two pieces of work merge and do not build: one takes away what the other relies on, or both add one thing.

A use lists the keys that lead from it to its definition. The first of those on which the other side has anything to
say decides: if that name is kept, it does not matter what became of the ones behind it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from schemas.domain.kinds import Cause
from schemas.domain.names import Added, Bounds, Taken, Use, split_keys
from schemas.domain.work import FileChange, Hunk, parents
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.lines import made_by_both, touching

_CAUSES: dict[str, Cause] = {
    "renamed": "renamed_name",
    "moved": "moved_name",
    "removed": "removed_name",
    "hidden": "unexported_name",
    "unlisted": "unexported_name",
    "unimported": "dropped_import",
    "reshaped": "changed_signature",
    "definition": "defined_twice",
    "migration": "same_migration",
    "requirement": "clashing_requirements",
}


class Place(NamedTuple):
    file: FileChange
    lines: tuple[int, ...]

    @property
    def hunks(self) -> tuple[Hunk, ...]:
        """A deletion counts as the line before it."""
        return tuple(
            hunk
            for hunk in self.file.hunks
            if any(hunk.new_start <= line < hunk.new_end or _is_deleted_at(hunk, line) for line in self.lines)
        )


class Break(NamedTuple):
    """`changed` is where the name was taken away, and `used` is where that is felt. `is_ours`: we changed it."""

    cause: Cause
    name: str
    to: str
    changed: Place
    used: Place
    is_ours: bool
    is_import: bool = False

    @property
    def is_about_a_use(self) -> bool:
        """If not, the two sides have done the same."""
        return self.cause not in ("defined_twice", "same_migration", "clashing_requirements")


class NamedFiles:
    """One side's files that have names. `own` is what is left of them without the work that the other has too."""

    def __init__(self, files: Iterable[FileChange], own: Footprint) -> None:
        self.files = [(file, file.names) for file in files if file.names]
        self.footprint = own
        self._own = {file.path: file for file in own.changes.files}
        self.takes: dict[str, tuple[FileChange, Taken]] = {}
        for file, names in self.files:
            self.takes |= {
                one.key: (file, one) for one in names.takes if one.how == "kept" or one.key not in self.takes
            }

    def place(self, file: FileChange, lines: Sequence[int], other: "NamedFiles") -> Place | None:
        """Those of the lines that are this side's alone, and that git will merge. A conflict has its own card."""
        if (own := self._own.get(file.path)) is None:
            return None
        theirs = other.footprint.by_origin.get(own.origin) or other.footprint.present.get(own.path)
        if theirs and ({own.status, theirs.status} & {"added", "deleted"}):
            return None
        same = _shared(own, theirs) if theirs else set()
        contested = touching(own, theirs)[0] if theirs else ()

        def is_own(line: int) -> bool:
            hunks = Place(own, (line,)).hunks
            is_whole = own.hunks == file.hunks or own.status in ("added", "deleted")
            return all(hunk not in same and hunk not in contested for hunk in hunks) if hunks else is_whole

        return Place(own, kept) if (kept := tuple(filter(is_own, lines))) else None


def breaks(ours: NamedFiles, theirs: NamedFiles) -> list[Break]:
    return [*_lost(ours, theirs, True), *_lost(theirs, ours, False), *_doubled(ours, theirs)]


def _lost(taker: NamedFiles, user: NamedFiles, is_ours: bool) -> Iterator[Break]:
    unparsed = {names.places for _, names in taker.files if names.unparsed}
    for file, names in user.files if taker.takes else ():
        # A half-typed file on the way may well keep the name.
        if unparsed and not unparsed.isdisjoint(split_keys(names.places)):
            continue
        has_left = _has_left(file, taker.footprint)
        for use in names.uses:
            if not (found := _broken(use, taker.takes)):
                continue
            source, taken = found
            if has_left and (source.origin != file.origin or taken.how == "moved"):
                continue
            changed = taker.place(source, (taken.line,), user)
            used = user.place(file, use.lines, taker)
            if changed and used and (use.via is None or taken.how == "reshaped" or user.place(file, (use.via,), taker)):
                is_import = {*use.lines} <= {one.via for one in names.uses}
                yield Break(_CAUSES[taken.how], taken.name, taken.to, changed, used, is_ours, is_import)


def _broken(use: Use, takes: Mapping[str, tuple[FileChange, Taken]]) -> tuple[FileChange, Taken] | None:
    said = [(place, *takes[key]) for place, key in enumerate(split_keys(use.keys)) if key in takes]
    said = [(place, file, one) for place, file, one in said if one.how != "unlisted" or place == use.starred]
    if not said or any(takes[key][1].how == "kept" for key in split_keys(use.through) if key in takes):
        return None
    place, file, taken = said[0]
    if taken.how == "reshaped":
        return (file, taken) if use.call and not any(shape.takes(use.call) for shape in taken.shapes) else None
    is_found_anyway = taken.how == "moved" and use.starred is not None and place >= use.starred
    if taken.how == "kept" or use.only_call or is_found_anyway:
        return None
    # An import is usually dropped because of what became of the definition, and that is the cause to tell.
    deeper = ((file, one) for _, file, one in said if one.how in ("renamed", "moved", "removed"))
    return next(deeper, (file, taken))


def _has_left(file: FileChange, other: Footprint) -> bool:
    """Whether the other side takes this file to another folder, from where its imports lead elsewhere."""
    theirs = other.by_origin.get(file.origin)
    if theirs and parents(theirs.path) != parents(file.path):
        return True
    return any(old in parents(file.path) for old, _ in other.changes.moved_dirs) and file.status == "added"


def _doubled(ours: NamedFiles, theirs: NamedFiles) -> Iterator[Break]:
    added: dict[str, list[tuple[FileChange, Added]]] = {}
    for file, names in theirs.files:
        for one in names.adds:
            added.setdefault(one.key, []).append((file, one))
    for file, names in ours.files if added else ():
        for one in names.adds:
            for other_file, other in added.get(one.key, ()):
                if _can_both_be(one, other, ours, theirs):
                    continue
                first = ours.place(file, (one.line,), theirs)
                second = theirs.place(other_file, (other.line,), ours)
                # Two sides that move or rename the same old lines leave one definition.
                if first and second and (file.origin != other_file.origin or (first.hunks and second.hunks)):
                    yield Break(_CAUSES[one.what], one.name, one.same, first, second, True)


def _can_both_be(one: Added, other: Added, ours: NamedFiles, theirs: NamedFiles) -> bool:
    if one.bounds and other.bounds:
        return not _exclude(one.bounds, other.bounds)
    if one.what != "migration":
        return False
    # One side may have built on the other's migration, or joined the two.
    return any(
        added.id in split_keys(later.after)
        for added, party in ((one, theirs), (other, ours))
        for _, names in party.files
        for later in names.adds
        if one.id != other.id
    )


def _exclude(one: Bounds, other: Bounds) -> bool:
    views = (one, other), (other, one)
    together = one.group == other.group or any(a.is_core or b.group in split_keys(a.beside) for a, b in views)
    apart = any(b.group in split_keys(a.apart) for a, b in views)
    same_place = one.marker == other.marker or not (one.marker and other.marker)
    is_above = any({*split_keys(a.floor)} & {*split_keys(b.ceiling)} for a, b in views)
    return together and not apart and same_place and is_above


def _shared(ours: FileChange, theirs: FileChange) -> set[Hunk]:
    """Against different bases, an edit's place may not be found again. Then the same edit anywhere counts."""
    if ours.base_digest == theirs.base_digest:
        return made_by_both(ours, theirs)
    digests = {hunk.digest for hunk in theirs.hunks}
    return {hunk for hunk in ours.hunks if hunk.digest in digests}


def _is_deleted_at(hunk: Hunk, line: int) -> bool:
    return hunk.new_start == hunk.new_end and line == max(hunk.new_start - 1, 1)
