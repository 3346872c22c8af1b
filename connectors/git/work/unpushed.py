"""What the local main branch has gained and not pushed, as far as it can meet the work of one worktree.

Each worktree reports that for itself. So it makes no difference where the main branch is checked out, or whether it is.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from connectors.git.diff.listing import Source
from connectors.git.diff.report_limits import fitting
from connectors.git.history import timestamps
from connectors.git.plumbing import reflogs
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.repo_settings import read_config
from connectors.git.work.parked import reader_of
from connectors.git.work.reader import Reader
from schemas.domain.names import keys_in
from schemas.domain.work import Changes, Checkout, FileChange, Parked, Unpushed, Work, as_spelled_anywhere, parents
from schemas.errors import PodmateError
from schemas.fields import MAX_BODY_BYTES

MAX_BYTES = MAX_BODY_BYTES // 16

_UNCOMPARED = "Not all of the local main branch's unpushed commits were compared. `podmate check` compares them all."


class UnpushedMain:
    """One serves all the worktrees of a clone, and remembers what it has read until the branch moves."""

    def __init__(self, worktrees: Callable[[], Iterable[Path]] = tuple) -> None:
        self._worktrees = worktrees
        self._source: Source | None = None
        self._read: dict[object, Work] = {}
        self._began: dict[object, bool] = {}

    def added(self, reader: Reader, work: Work) -> Work:
        """Nothing else compares the work with that branch, so a note says if any of it is missing."""
        try:
            unpushed, is_whole = self._beside(reader, work)
        except PodmateError:
            unpushed, is_whole = Unpushed(), False
        if not is_whole:
            work = replace(work, checkout=replace(work.checkout, notes=(*work.checkout.notes, _UNCOMPARED)))
        return replace(work, unpushed=unpushed)

    def _beside(self, reader: Reader, work: Work) -> tuple[Unpushed, bool]:
        if (source := local_main_of(reader)) is None:
            return Unpushed(), True
        if source != self._source:
            self._source, self._read, self._began = source, {}, {}
        every: tuple[Work | Parked, ...] = (work, *work.parked)
        lines = [line for line in every if _lacks(line, source, work.checkout.target)]
        if not lines:
            return Unpushed(), True
        main = self._work_of(reader, source)
        is_whole = not main.checkout.omitted
        met = [(line, _meeting(main.changes, line.changes)) for line in lines]
        met = [(line, paths) for line, paths in met if paths and not self._began_at(reader, line.checkout, source.tree)]
        if not met:
            return Unpushed(), is_whole
        wanted = {path for _, paths in met for path in paths}
        meeting = [file for file in main.changes.files if file.path in wanted]
        files = fitting(meeting, MAX_BYTES * 3 // 4)
        upstream = fitting([file for file in main.main.files if file.path in wanted], MAX_BYTES // 4)
        pieces = tuple(dict.fromkeys(line.checkout.piece for line, _ in met))
        unpushed = Unpushed(main.checkout, Changes(files, main.changes.moved_dirs), Changes(upstream), pieces)
        return unpushed, is_whole and [*files] == meeting

    def _work_of(self, reader: Reader, source: Source) -> Work:
        """Without what any worktree ignores, since the branch's work may have been done in any."""
        ignore = tuple(filter(None, (read_config(root).ignore for root in self._worktrees())))
        if (key := (reader.tip, reader.config, reader.personal, ignore)) not in self._read:
            self._read[key] = _committed_work(reader_of(reader, source, ignore))
        return self._read[key]

    def _began_at(self, reader: Reader, checkout: Checkout, commit: str) -> bool:
        """Then a conflict with that commit is only with what the branch has amended. A reset begins it anew."""
        if (key := (checkout.branch, checkout.head)) not in self._began:
            steps = reflogs.steps_in(reader.git, reader.location, f"refs/heads/{checkout.branch}")
            start = next((step for step in steps if step.message.startswith(("branch: ", "reset: "))), None)
            self._began[key] = bool(checkout.branch and start and start.commit == commit)
        return self._began[key]


def local_main_of(reader: Reader) -> Source | None:
    if local := reader.local_main:
        return Source(local.name, local.tip, local.tip)
    is_here = reader.checkout.is_local_main and reader.checkout.commits
    return Source(reader.branch, reader.head, reader.head) if is_here and reader.head else None


def _committed_work(main: Reader) -> Work:
    """The files on disk are another branch's, and say nothing of its age."""
    work = main.work()
    touched_at = timestamps.touched_at(main.location.root, (), main.commits.committed_at)
    return replace(work, checkout=replace(work.checkout, fetched_at=None, notes=(), touched_at=touched_at))


def _lacks(line: Work | Parked, main: Source, target: str | None) -> bool:
    checkout = line.checkout
    is_behind = not (main.tree[:SHORT] in checkout.commits or checkout.is_local_main or checkout.on_local_main)
    return is_behind and checkout.target == target and bool(line.changes.files)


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
