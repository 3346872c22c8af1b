"""Takes a data folder for one run: locked, private, and rid of an earlier run's processes."""

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from connectors.files import free_space
from connectors.files.full_disk import is_full
from podmate import settings
from podmate.server.local import credentials
from podmate.server.processes import end_leftovers
from schemas.errors import PodmateError

_OURS = ("kafka", "mongo", "logs", "snapshots", "faust", credentials.FOLDER, "up.lock")


@contextmanager
def exclusive(data: Path, fix: str) -> Iterator[None]:
    """Whatever is created meanwhile, by this process or a child, is private too."""
    full = PodmateError(
        f"The disk of {data} is full: Podmate needs {free_space.ROOM_BYTES >> 20} MB free there to start."
    )
    mask = os.umask(0o077)
    try:
        data.mkdir(parents=True, exist_ok=True, mode=0o700)
        with _locked(data, fix):
            if earlier := settings.running(data):
                end_leftovers(process for name, process in earlier.processes.items() if name != "up")
            if not all(settings.external()) and free_space.has_less_than(free_space.ROOM_BYTES, data):
                raise full
            make_private(data)
            yield
    except OSError as error:
        # A first run also writes to the cache, which may be on another disk.
        if is_full(error) and Path(error.filename or data).is_relative_to(data):
            raise full from error
        raise
    finally:
        os.umask(mask)


def _locked(data: Path, fix: str) -> AbstractContextManager[object]:
    try:
        return FileLock(data / "up.lock").acquire(blocking=False)
    except Timeout:
        raise PodmateError(f"Podmate is already running on {data}: {fix}.") from None


def make_private(data: Path) -> None:
    """Files that are not Podmate's stay as they are, and so does a folder that is shared by design, as /tmp is."""
    if not data.stat().st_mode & stat.S_ISVTX:
        # The root of a mounted volume may belong to another account.
        with suppress(PermissionError):
            _close(data)
    for ours in (data / name for name in _OURS if (data / name).exists()):
        _close(ours)
        for path in ours.rglob("*"):
            if not path.is_symlink():
                # Another process on this folder may be replacing a snapshot.
                with suppress(FileNotFoundError):
                    _close(path)


def _close(path: Path) -> None:
    if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
        path.chmod(mode & ~0o077)
