"""What git would do with two parties' changes, told from their reports alone.

This is the one prediction behind the live pipeline, `check` and `backtest`. Changes meet in four ways: they start
from the same file, they end at the same path, one adds to a directory that the other renamed, or one's file is the
other's directory. Where the reports cannot settle a case, the cause is `unknown`: a conflict is never guessed.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas.domain.kinds import GitCause
from schemas.domain.work import FileChange, parents
from streams.rules.prediction.clashes import Clash, worst_at_each_path
from streams.rules.prediction.footprint import UNMADE, Footprint
from streams.rules.prediction.lines import shared_symbols, touching

_SYMBOL_CAUSES: dict[str, GitCause] = {"defines": "same_definition", "symbols": "same_function"}


def foresee(ours: Footprint, theirs: Footprint) -> list[Clash]:
    """The worst clash at each path, in path order."""
    ours, theirs = ours.apart_from(theirs), theirs.apart_from(ours)
    # Either may be the one who merges, so the stricter settings count.
    if not (ours.merging.renames and theirs.merging.renames):
        ours, theirs = ours.without_renames(), theirs.without_renames()
    of_ours = [*_directories(ours, theirs)]
    of_theirs = [*_directories(theirs, ours)]
    moves = [
        {one.ours.path: one.path for one in some if one.cause != "file_directory"} for some in (of_ours, of_theirs)
    ]
    clashes = (
        *(_unless_unfetched(_same_origin(a, b), ours, theirs) for a, b in _common_origins(ours, theirs)),
        *_same_destination(ours, theirs),
        *_same_spelling(ours, theirs),
    )
    return worst_at_each_path(
        *of_ours, *(clash.flipped() for clash in of_theirs), *(_relocated(clash, *moves) for clash in clashes)
    )


def _relocated(clash: Clash, our_moves: dict[str, str], their_moves: dict[str, str]) -> Clash:
    """Git moves a file along with a renamed directory before it compares names."""
    ours, theirs = our_moves.get(clash.ours.path), their_moves.get(clash.theirs.path)
    if not (ours or theirs):
        return clash
    if clash.cause != "rename_rename":
        return clash._replace(path=ours or theirs or clash.path)
    a, b = replace(clash.ours, path=ours or clash.ours.path), replace(clash.theirs, path=theirs or clash.theirs.path)
    return _same_origin(a, b)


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
        if any(file.form == "unknown" and not file.differs for file in (a, b)):
            return Clash(path, "unknown", a, b)
        return Clash(path, "rename_delete" if kept.status == "renamed" else "modify_delete", a, b, a.hunks, b.hunks)
    if a.status == b.status == "renamed" and a.path != b.path:
        return Clash(a.origin, "rename_rename", a, b)
    # Whether git follows a rename depends on the text that it starts from.
    if a.path != b.path and UNMADE in (a.base_digest, b.base_digest):
        return Clash(path, "unknown", a, b)
    return _contents(path, a, b)


def _contents(path: str, a: FileChange, b: FileChange) -> Clash:
    if a.mode[:2] != b.mode[:2]:
        return Clash(path, "file_type", a, b)
    forms = {a.form, b.form}
    if a.digest == b.digest or a.digest == a.base_digest or b.digest == b.base_digest:
        return Clash(path, "same_file", a, b, a.hunks, b.hunks)
    if "unknown" in forms and "binary" not in forms:
        return Clash(path, "unknown", a, b)
    if "submodule" in forms:
        return Clash(path, "same_file" if a.digest in b.ancestors or b.digest in a.ancestors else "submodule", a, b)
    if "binary" in forms:
        return Clash(path, "binary" if all(one.form != "unknown" or one.differs for one in (a, b)) else "unknown", a, b)
    # Git goes by the attributes of whoever merges.
    if forms != {"union"} and (hunks := touching(a, b))[0]:
        return Clash(path, "same_lines", a, b, *hunks)
    return merging_cleanly(path, a, b)


def merging_cleanly(path: str, a: FileChange, b: FileChange) -> Clash:
    for field, cause in _SYMBOL_CAUSES.items():
        names, our_hunks, their_hunks = shared_symbols(a, b, field)
        if names:
            return Clash(path, cause, a, b, our_hunks, their_hunks, names)
    return Clash(path, "same_file", a, b, a.hunks, b.hunks)


def _unless_unfetched(clash: Clash, ours: Footprint, theirs: Footprint) -> Clash:
    """What the main branch changed between two bases can hide a conflict, until whoever is behind has fetched it."""
    a, b = clash.ours, clash.theirs
    is_skewed = clash.cause == "same_file" and a.base_digest != b.base_digest and a.digest != b.digest
    is_unfetched = a.origin not in ours.on_main and b.origin not in theirs.on_main
    is_by_lines = a.hunks and b.hunks and "text" in (a.form, b.form)
    return Clash(clash.path, "unknown", a, b) if is_skewed and is_unfetched and is_by_lines else clash


def _same_destination(ours: Footprint, theirs: Footprint) -> Iterator[Clash]:
    for path in sorted(ours.present.keys() & theirs.present.keys()):
        a, b = ours.present[path], theirs.present[path]
        if a.status != "added" and b.status != "added" and {a.origin, a.main_path} & {b.origin, b.main_path} - {None}:
            continue
        cause: GitCause = "both_added"
        is_fetched = path in ours.on_main or path in theirs.on_main
        if a.mode == b.mode and (a.digest == b.digest or a.form == b.form == "union" or _one_is_empty(a, b)):
            cause = "same_file"
        elif ("modified" in (a.status, b.status) and not is_fetched) or not (ours.base_known and theirs.base_known):
            # The file is in one party's base, or may be: the other may simply be its author.
            cause = "unknown"
        yield Clash(path, cause, a, b, a.hunks, b.hunks)
    for one, other in ((ours, theirs), (theirs, ours)):
        # One's deletion has landed under another commit id, and the other has brought the file back.
        for path in sorted(one.by_origin.keys() & other.present.keys()):
            gone = one.by_origin[path]
            back = other.present[path]
            if gone.status == "deleted" and back.status == "added" and path in one.on_main:
                clash = Clash(path, "modify_delete", gone, back)
                yield from [clash if one is ours else clash.flipped()] * (back.digest != gone.base_digest)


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
    settings = {ours.merging.directory_renames, theirs.merging.directory_renames}
    if not moved or settings == {"false"}:
        return
    arrivals = [
        file for file in ours.present.values() if file.status != "modified" and file.path not in theirs.by_origin
    ]
    # Git asks where a directory went only if a file arrives right in it, or in a renamed one above it.
    asked = moved.keys() & {file.path.rpartition("/")[0] for file in arrivals}
    moved = {old: new for old, new in moved.items() if not asked.isdisjoint((old, *parents(old)))}
    for file in arrivals:
        if (old := next((parent for parent in parents(file.path) if parent in moved), None)) is None:
            continue
        movers = (mover for origin, mover in theirs.by_origin.items() if mover.old_path and old in parents(origin))
        if mover := next(movers, None):
            new = "" if moved[old] == "." else moved[old] + "/"
            path = new + file.path[len(old) + 1 :]
            if "conflict" in settings:
                yield Clash(path, "directory_rename", file, mover)
            elif (there := theirs.present.get(path)) and there.digest != file.digest:
                yield Clash(path, "both_added", file, there)
