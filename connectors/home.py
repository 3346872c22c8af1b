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


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, readable by its owner alone."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(data)
    for _ in range(REPLACE_TRIES):
        # Windows refuses while another process, such as a virus scanner, has the file open.
        with suppress(PermissionError):
            return os.replace(draft.name, path)
        time.sleep(0.02)
    return os.replace(draft.name, path)
