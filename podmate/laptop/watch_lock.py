"""One `podmate watch` runs for a repository, and other commands can ask it to stop."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from schemas.errors import PodmateError

HANDOVER_SECONDS = 30
_WATCHED = "`podmate watch` is already running for this repository, and covers all its worktrees."


class AlreadyWatched(PodmateError):
    pass


class WatchLock(NamedTuple):
    folder: Path

    @contextmanager
    def held(self, seconds: float, refusal: str = _WATCHED) -> Iterator[None]:
        """Only one process at a time may number and send this repository's reports."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "watch.lock").acquire(seconds)
        except Timeout:
            raise AlreadyWatched(refusal) from None
        with lock:
            yield

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        """Asks a running sidecar to stop, through a file, which works the same on every system."""
        asking = self.folder / "stop"
        asking.touch()
        try:
            with self.held(HANDOVER_SECONDS, "`podmate watch` did not stop: end it, and try again."):
                yield
        finally:
            asking.unlink(missing_ok=True)

    def is_asked_to_stop(self) -> bool:
        """A request that outlived its process counts no longer."""
        with suppress(FileNotFoundError):
            return abs(time.time() - (self.folder / "stop").stat().st_mtime) < 2 * HANDOVER_SECONDS
        return False

    def is_held(self) -> bool:
        """Two who ask at once must not take each other for a sidecar, so each waits a moment."""
        try:
            with FileLock(self.folder / "watch.lock").acquire(0.03, poll_interval=0.005):
                return False
        except OSError as error:
            return isinstance(error, Timeout)
