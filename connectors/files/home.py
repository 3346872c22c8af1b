"""Files in the user's own Podmate folder."""

import os
import tempfile
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

REPLACE_TRIES = 25


def fingerprint(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:16]


def repository_folder(home: Path, common_dir: Path) -> Path:
    return home / "repositories" / fingerprint(str(common_dir))


def link_file(home: Path, common_dir: Path) -> Path:
    return repository_folder(home, common_dir) / "link.json"


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, readable by its owner alone."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    handle, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
        _replace(draft, path)
    except BaseException as error:
        # It may hold a token, and on a full disk every save would leave another.
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.filename is None:
            error.filename = str(path)
        raise


def _replace(draft: str, path: Path) -> None:
    for _ in range(REPLACE_TRIES):
        # Windows refuses while another process, such as a virus scanner, has the file open.
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.02)
    return os.replace(draft, path)
