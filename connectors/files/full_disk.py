"""What a full disk looks like, and what to say of it."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Python finds a temporary folder by writing to each, and hides why that failed.
_NO_FOLDER = "No usable temporary directory"


def is_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in _NO_ROOM or _NO_FOLDER in str(error)
    # A program that we ran, such as git, can only say so.
    return str(error).endswith(tuple(map(os.strerror, _NO_ROOM)))


@contextmanager
def despite_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not is_full(error):
            raise


def cannot_write(folder: Path | str, error: Exception) -> str:
    """A failed write names no file, so the caller says where it was."""
    cause = error.strerror if isinstance(error, OSError) else error
    return f"Cannot write to {folder} ({cause}){': make room there' if is_full(error) else ''}."


def temporary_folder() -> str:
    """Unlike `tempfile.gettempdir`, this answers on a full disk too."""
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:
        return os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
