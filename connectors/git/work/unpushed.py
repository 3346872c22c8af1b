"""What the local main branch has gained and not pushed, as far as it can meet the work of one worktree.

Each worktree reports that for itself. So it makes no difference where the main branch is checked out, or whether it is.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from connectors.git.diff.listing import Source
from connectors.git.diff.report_limits import fitting
from connectors.git.history import timestamps
from connectors.git.plumbing import reflogs
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.work.parked import reader_of
from connectors.git.work.reader import Reader
from schemas.domain.names import keys_in
from schemas.domain.work import Changes, FileChange, Parked, Unpushed, Work, as_spelled_anywhere, parents
from schemas.errors import PodmateError
from schemas.fields import MAX_BODY_BYTES

MAX_BYTES = MAX_BODY_BYTES // 16


class UnpushedMain:
    """One serves all the worktrees of a clone, and remembers what it has read until the branch moves."""

    def __init__(self) -> None:
        self._source: Source | None = None
        self._read: dict[object, Work | None] = {}
        self._is_spared: dict[object, bool] = {}

    def beside(self, reader: Reader, work: Work) -> Unpushed:
        if (source := local_main_of(reader)) is None:
            return Unpushed()
        if source != self._source:
            self._source, self._read, self._is_spared = source, {}, {}
        every: tuple[Work | Parked, ...] = (work, *work.parked)
        lines = [line for line in every if _lacks(line, source, work.checkout.target)]
        if not (lines and (main := self._work_of(reader, source))):
            return Unpushed()
        met = [(line, _meeting(main.changes, line.changes)) for line in lines]
        met = [(line, paths) for line, paths in met if paths and not self._spares(reader, line, source)]
        if not met:
            return Unpushed()
        wanted = {path for _, paths in met for path in paths}
        files = fitting([file for file in main.changes.files if file.path in wanted], MAX_BYTES * 3 // 4)
        upstream = fitting([file for file in main.main.files if file.path in wanted], MAX_BYTES // 4)
        pieces = tuple(dict.fromkeys(line.checkout.piece for line, _ in met))
        return Unpushed(main.checkout, Changes(files, main.changes.moved_dirs), Changes(upstream), pieces)

    def _work_of(self, reader: Reader, source: Source) -> Work | None:
        if (key := (reader.tip, reader.config, reader.personal)) not in self._read:
            try:
                main = reader_of(reader, source)
                work = main.work()
            except PodmateError:
                return None
            # The files on disk are another branch's.
            touched_at = timestamps.touched_at(reader.location.root, (), main.commits.committed_at)
            checkout = replace(work.checkout, fetched_at=None, notes=(), touched_at=touched_at)
            self._read[key] = replace(work, checkout=checkout)
        return self._read[key]

    def _spares(self, reader: Reader, line: Work | Parked, main: Source) -> bool:
        """All of the line has landed there, or it began at that very commit and has only rewritten it."""
        if isinstance(line, Work) and reader.is_all_in(main.tree):
            return True
        branch, head = line.checkout.branch, line.checkout.head
        is_a_branch = isinstance(line, Parked) and line.how == "branch"
        if (key := (branch, head, is_a_branch)) not in self._is_spared:
            self._is_spared[key] = bool(branch) and _began_at(reader, branch or "", main.tree)
            with suppress(PodmateError):
                if is_a_branch and (commit := reader.git.commit(head)):
                    self._is_spared[key] |= reader_of(reader, Source(branch, commit, commit)).is_all_in(main.tree)
        return self._is_spared[key]


def local_main_of(reader: Reader) -> Source | None:
    if local := reader.local_main:
        return Source(local.name, local.tip, local.tip)
    is_here = reader.checkout.is_local_main and reader.checkout.commits
    return Source(reader.branch, reader.head, reader.head) if is_here and reader.head else None


def _lacks(line: Work | Parked, main: Source, target: str | None) -> bool:
    checkout = line.checkout
    is_behind = main.tree[:SHORT] not in checkout.commits and not checkout.is_local_main
    return is_behind and checkout.target == target and bool(line.changes.files)


def _began_at(reader: Reader, branch: str, commit: str) -> bool:
    steps = reflogs.steps_in(reader.git, reader.location, f"refs/heads/{branch}")
    return any(step.commit == commit and step.message.startswith("branch: Created from ") for step in steps)


def _meeting(main: Changes, ours: Changes) -> set[str]:
    """The paths of main's files that could conflict with ours, or break the build together with them."""
    if main.moved_dirs or ours.moved_dirs:
        return {file.path for file in main.files}
    meets = _by_path(ours.files), _by_name(ours.files)
    return {file.path for file in main.files if any(test(file) for test in meets)}


def _by_path(ours: Iterable[FileChange]) -> Callable[[FileChange], bool]:
    paths = {path for file in ours for path in _paths_of(file)}
    folders = {folder for path in paths for folder in parents(path)}
    return lambda file: any(path in folders or not paths.isdisjoint((path, *parents(path))) for path in _paths_of(file))


def _by_name(ours: Iterable[FileChange]) -> Callable[[FileChange], bool]:
    keys = [keys_in(file.names) for file in ours if file.names]
    takes, uses, adds = ({key for one in keys for key in one[place]} for place in range(3))

    def meets(file: FileChange) -> bool:
        theirs = keys_in(file.names) if file.names and keys else ()
        return any(not some.isdisjoint(met) for some, met in zip(theirs, (uses, takes, adds), strict=False))

    return meets


def _paths_of(file: FileChange) -> set[str]:
    names = file.path, file.old_path, file.main_path, *(since.path for since in file.since)
    return {as_spelled_anywhere(name) for name in names if name}
