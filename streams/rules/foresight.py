"""What git would do with two parties' changes, told from their reports alone.

This is the one prediction behind the live pipeline, `check` and `backtest`. Changes meet in four ways: they start
from the same file, they end at the same path, one adds to a directory that the other renamed, or one's file is the
other's directory. Where the reports cannot settle a case, the cause is `unknown`: a conflict is never guessed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from schemas.collisions import RANK, Cause, Severity
from schemas.work import FileChange, parents
from streams.rules.footprint import Footprint
from streams.rules.lines import Hunks, shared_symbols, touching

_CLEAN_MERGES: dict[Cause, Severity] = {
    "same_function": "warn",
    "same_definition": "warn",
    "same_spelling": "warn",
    "same_file": "info",
    "unknown": "info",
}
_SYMBOL_CAUSES: dict[str, Cause] = {"defines": "same_definition", "symbols": "same_function"}


class Clash(NamedTuple):
    """Two changes that meet at `path`, as the merged tree would name it, with the hunks that are to blame."""

    path: str
    cause: Cause
    ours: FileChange
    theirs: FileChange
    our_hunks: Hunks = ()
    their_hunks: Hunks = ()
    symbols: tuple[str, ...] = ()

    @property
    def conflict(self) -> bool:
        return self.cause not in _CLEAN_MERGES

    @property
    def severity(self) -> Severity:
        return "info" if self.ours.quiet or self.theirs.quiet else _CLEAN_MERGES.get(self.cause, "critical")

    @property
    def unmerged_paths(self) -> tuple[str, ...]:
        """The paths that git would list as unmerged."""
        if self.cause == "rename_rename":
            return self.path, self.ours.path, self.theirs.path
        return (self.path,) if self.conflict else ()

    def flipped(self) -> "Clash":
        return Clash(self.path, self.cause, self.theirs, self.ours, self.their_hunks, self.our_hunks, self.symbols)


def foresee(ours: Footprint, theirs: Footprint) -> list[Clash]:
    """The worst clash at each path, in path order."""
    ours, theirs = ours.apart_from(theirs), theirs.apart_from(ours)
    worst: dict[str, Clash] = {}
    for clash in (
        *(_same_origin(a, b) for a, b in _common_origins(ours, theirs)),
        *_same_destination(ours, theirs),
        *_same_spelling(ours, theirs),
        *_directories(ours, theirs),
        *(clash.flipped() for clash in _directories(theirs, ours)),
    ):
        if clash.path not in worst or _weight(clash) > _weight(worst[clash.path]):
            worst[clash.path] = clash
    return [worst[path] for path in sorted(worst)]


def _weight(clash: Clash) -> tuple[bool, int]:
    return clash.conflict, RANK[clash.severity]


def _common_origins(ours: Footprint, theirs: Footprint) -> Iterator[tuple[FileChange, FileChange]]:
    for origin in sorted(ours.by_origin.keys() & theirs.by_origin.keys()):
        yield ours.by_origin[origin], theirs.by_origin[origin]
    # The main branch renamed the file between the two bases.
    for path in sorted(ours.by_main_path.keys() & theirs.by_origin.keys()):
        yield ours.by_main_path[path], theirs.by_origin[path]
    for path in sorted(theirs.by_main_path.keys() & ours.by_origin.keys()):
        yield ours.by_origin[path], theirs.by_main_path[path]


def _same_origin(a: FileChange, b: FileChange) -> Clash:
    path = a.path if a.status == "renamed" or (b.status != "renamed" and b.main_path == a.path) else b.path
    if "deleted" in (a.status, b.status):
        kept = b if a.status == "deleted" else a
        if kept.status == "deleted":
            return Clash(path, "same_file", a, b)
        # The deletion may be a rename that could not be followed, or the change only a filter's doing.
        if "unknown" in (a.form, b.form):
            return Clash(path, "unknown", a, b)
        return Clash(path, "rename_delete" if kept.status == "renamed" else "modify_delete", a, b, a.hunks, b.hunks)
    if a.status == b.status == "renamed" and a.path != b.path:
        return Clash(a.origin, "rename_rename", a, b)
    return _contents(path, a, b)


def _contents(path: str, a: FileChange, b: FileChange) -> Clash:
    if a.mode[:2] != b.mode[:2]:
        return Clash(path, "file_type", a, b)
    forms = {a.form, b.form}
    if a.digest == b.digest or a.digest == a.base_digest or b.digest == b.base_digest:
        return Clash(path, "same_file", a, b, a.hunks, b.hunks)
    if "unknown" in forms:
        return Clash(path, "unknown", a, b)
    if forms & {"binary", "submodule"}:
        return Clash(path, "submodule" if "submodule" in forms else "binary", a, b)
    if "union" not in forms and (hunks := touching(a, b))[0]:
        return Clash(path, "same_lines", a, b, *hunks)
    for field, cause in _SYMBOL_CAUSES.items():
        names, our_hunks, their_hunks = shared_symbols(a, b, field)
        if names:
            return Clash(path, cause, a, b, our_hunks, their_hunks, names)
    return Clash(path, "same_file", a, b, a.hunks, b.hunks)


def _same_destination(ours: Footprint, theirs: Footprint) -> Iterator[Clash]:
    for path in sorted(ours.present.keys() & theirs.present.keys()):
        a, b = ours.present[path], theirs.present[path]
        if a.status != "added" and b.status != "added" and a.origin == b.origin:
            continue
        cause: Cause = "both_added"
        if a.mode == b.mode and (a.digest == b.digest or "union" in (a.form, b.form) or _one_is_empty(a, b)):
            cause = "same_file"
        elif "modified" in (a.status, b.status) or not (ours.base_known and theirs.base_known):
            # The file is in one party's base, or may be: the other may simply be its author.
            cause = "unknown"
        yield Clash(path, cause, a, b, a.hunks, b.hunks)


def _same_spelling(ours: Footprint, theirs: Footprint) -> Iterator[Clash]:
    for name in sorted(ours.arrivals.keys() & theirs.arrivals.keys()):
        a, b = ours.arrivals[name], theirs.arrivals[name]
        if a.path != b.path and a.origin != b.origin:
            yield Clash(min(a.path, b.path), "same_spelling", a, b)


def _one_is_empty(a: FileChange, b: FileChange) -> bool:
    """Git merges two new text files as edits of an empty one."""
    return a.form == b.form == "text" and any(file.status == "added" and not file.hunks for file in (a, b))


def _directories(ours: Footprint, theirs: Footprint) -> Iterator[Clash]:
    """Our files that land in a directory that they renamed, or where they have a directory."""
    for path in sorted(ours.present.keys() & theirs.directories.keys()):
        yield Clash(path, "file_directory", ours.present[path], theirs.directories[path])
    moved = {old: new for old, new in theirs.changes.moved_dirs if (old, new) not in ours.changes.moved_dirs}
    if not moved:
        return
    for file in ours.present.values():
        old = next((parent for parent in parents(file.path) if parent in moved), None)
        if old is None or file.status == "modified" or file.path in theirs.by_origin:
            continue
        movers = (mover for origin, mover in theirs.by_origin.items() if mover.old_path and old in parents(origin))
        if mover := next(movers, None):
            new = "" if moved[old] == "." else moved[old] + "/"
            yield Clash(new + file.path[len(old) + 1 :], "directory_rename", file, mover)
