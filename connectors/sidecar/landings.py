"""Notices a worktree's work leaving it for the main branch, and describes what the main branch did to those files.

A teammate who has not fetched cannot see that, and to the server it would look just like an undo. What was being worked
on is remembered in a file, because the sidecar may not be running when it lands.
"""

from contextlib import suppress
from pathlib import Path
from time import time

from msgspec import Struct
from msgspec.structs import replace

from connectors.files.home import write_private
from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.diff.renames import Renames, as_reported, moved_directories
from connectors.git.diff.report_limits import fitting
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.command import GitFailed
from connectors.git.work.reader import Reader
from schemas.codec import decode, encode
from schemas.domain.work import Changes, Parked, Work
from schemas.errors import Undecodable
from schemas.fields import MAX_BODY_BYTES, MAX_FILES

ENDED_SECONDS = 3_600
"""A branch is often left, or deleted, a little before the pull that brings its merge."""

REPORTED_SECONDS = 86_400
"""Long enough for the report to get through, since only the latest is kept while offline."""


class _Worked(Struct, frozen=True, array_like=True):
    base: str
    base_digest: str
    ended_at: float | None = None


class _Memory(Struct, frozen=True):
    position: tuple[str, str] = "", ""
    worked: dict[str, _Worked] = {}
    landed: Changes = Changes()
    landed_at: float = 0


class Landings:
    """`path` is where to remember. It is only read, unless `saves`."""

    def __init__(self, path: Path | None = None, saves: bool = True) -> None:
        self._path = path if saves else None
        self._memory = _Memory()
        with suppress(OSError, Undecodable):
            self._memory = decode(path.read_bytes(), _Memory) if path else self._memory

    def landed(self, reader: Reader, work: Work) -> Changes:
        before = self._memory
        now = time()
        position = (work.checkout.tip, work.checkout.base)
        lines: list[Parked | Work] = [*work.parked, work]
        present = {
            path: _Worked(line.checkout.base, file.base_digest)
            for line in lines
            for file in line.changes.files
            for path in (file.path, file.origin)
            if file.status != "undone"
        }
        ended = {
            path: replace(worked, ended_at=worked.ended_at or now)
            for path, worked in before.worked.items()
            if (path not in present or present[path].base_digest != worked.base_digest)
            and now - (worked.ended_at or now) < ENDED_SECONDS
        }
        is_recent = now - before.landed_at < REPORTED_SECONDS
        landed, landed_at = (before.landed, before.landed_at) if is_recent else (Changes(), 0)
        if ended and position != before.position and (new := _on_main(reader, ended)).files:
            files = [*{file.path: file for file in (*landed.files, *new.files)}.values()][-MAX_FILES:]
            landed = Changes(fitting(files, MAX_BODY_BYTES // 16), new.moved_dirs)
            landed_at = now
        self._memory = _Memory(position, ended | present, landed, landed_at)
        if self._path and self._memory != before:
            # Without it, a teammate is at worst told a second time.
            with suppress(OSError):
                write_private(self._path, encode(self._memory))
        # The member may have made a path private since.
        kept = tuple(file for file in landed.files if not any(map(reader.config.ignores, (file.path, file.origin))))
        return landed if len(kept) == len(landed.files) else Changes(kept)

    def hand_over(self, heir: "Landings") -> None:
        """For a worktree that was removed, as one often is right after its merge was pulled."""
        heir._memory = replace(heir._memory, position=("", ""), worked=self._memory.worked | heir._memory.worked)
        if self._path:
            self._path.unlink(missing_ok=True)


def _on_main(reader: Reader, ended: dict[str, _Worked]) -> Changes:
    git = reader.git
    contents = reader.contents
    jobs = list[Job]()
    moves = list[tuple[str, str]]()
    describer = Describer(contents, reader.keyed, reader.config)
    describer.symbols = False
    with contents, suppress(GitFailed):
        for base in sorted({worked.base for worked in ended.values()}) if reader.tip else ():
            paths = {path for path, worked in ended.items() if worked.base == base}
            changed = raw_diff.between(git, base, reader.tip or base).values()
            paired = Renames(contents).pair(
                entry for entry in changed if as_text(entry.path) in paths and not reader.config.ignores(entry.path)
            )
            jobs += map(Job, paired)
            moves += moved_directories(git, base, paired)
        files = {file.path: file for file in describer.describe(jobs[:MAX_FILES])}
        return Changes(tuple(files.values()), as_reported(moves[:MAX_FILES]))
    return Changes()
