"""Changes a file that is the user's own."""

import os
import shutil
import tempfile
from pathlib import Path

from schemas.errors import PodmateError


def replace(path: Path, data: bytes, new_mode: int) -> None:
    """In one step, and through a link, such as one into a folder of dotfiles. The file keeps its mode."""
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PodmateError(f"{path} is read-only, so it was left as it is.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(data)
        draft.chmod(new_mode)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
