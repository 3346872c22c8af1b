"""Cuts a workspace's work to what one report can hold, and says what was left out."""

from collections.abc import Sequence

from msgspec.structs import replace

from connectors.git.diff.listing import MAX_UNTRACKED
from schemas.codec import encode
from schemas.domain.work import Changes, FileChange, Work
from schemas.fields import MAX_BODY_BYTES, MAX_FILES


def within_limits(work: Work, unread: int) -> Work:
    """The files that come last go first. `unread` counts those that were left out already."""
    changes = _cut(work.changes, 7 if work.carried.changes.files else 10)
    main = _cut(work.main, 2)
    carried = replace(work.carried, changes=_cut(work.carried.changes, 2), main=_cut(work.carried.main, 1))
    own = (work.changes, changes), (work.carried.changes, carried.changes)
    omitted = unread + sum(len(whole.files) - len(cut.files) for whole, cut in own)
    notes = [*work.checkout.notes]
    if omitted:
        limits = f"{MAX_FILES:,} files, {MAX_UNTRACKED:,} of them untracked, or {MAX_BODY_BYTES // 2**20} MB"
        notes.append(f"Cut: {omitted:,} changed file(s) are past the limit of {limits}. Ignore what is not work.")
    if unseen := len(work.main.files + work.carried.main.files) - len(main.files + carried.main.files):
        notes.append(f"Cut: {unseen:,} of the main branch's changes did not fit. `podmate check` compares them all.")
    checkout = replace(work.checkout, notes=tuple(notes), omitted=omitted)
    return Work(checkout, changes, main, carried=carried, sketch=work.sketch)


def fitting(files: Sequence[FileChange], room: int) -> tuple[FileChange, ...]:
    """As many of the files as fit in this many bytes, in path order."""
    while len(encode(files)) > room:
        # Conflicts come before merges that break.
        has_names = any(file.names for file in files)
        files = [replace(file, names=None) for file in files] if has_names else files[: len(files) * 3 // 4]
    return tuple(sorted(files, key=lambda file: file.path))


def _cut(changes: Changes, sixteenths: int) -> Changes:
    room = MAX_BODY_BYTES * sixteenths // 16
    return Changes(fitting(changes.files[:MAX_FILES], room), changes.moved_dirs[:MAX_FILES])
