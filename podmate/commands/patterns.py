"""A path or a pattern as it was typed in some folder of a checkout."""

import os
from pathlib import Path

from schemas.errors import PodmateError


def from_top(root: Path, typed: str) -> str:
    """What names a file here, or starts with a dot or two, is from the current folder. Any other is from the top."""
    typed = typed.strip().replace("\\", "/")
    path = Path(os.path.normpath(Path.cwd().resolve() / typed))
    path = path.parent.resolve() / path.name if not path.is_relative_to(root) else path
    if path.is_relative_to(root) and (os.path.lexists(path) or typed.startswith(("./", "../", root.as_posix()))):
        return "*" if path == root else path.relative_to(root).as_posix() + "/" * typed.endswith("/")
    if ".." in typed.split("/"):
        raise PodmateError(f"{typed[:200]} is outside this checkout: give a path from its top.")
    return typed
