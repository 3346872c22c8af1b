"""A path or a pattern as it was typed in some folder of a checkout."""

import os
from pathlib import Path

from connectors.git.repo_settings import with_slashes
from schemas.errors import PodmateError


def from_top(root: Path, typed: str) -> str:
    """It is from the current folder, unless it starts with a slash, or with a name that only the top has.

    A bare name or pattern that names nothing here stays as it is, and so matches at any depth.
    """
    typed = with_slashes(typed.strip())
    here = Path.cwd().resolve()
    path = Path(os.path.normpath(here / typed))
    first = typed.partition("/")[0]
    path = path if path.is_relative_to(root) else path.parent.resolve() / path.name
    is_bare = "/" not in typed.rstrip("/") and not os.path.lexists(path)
    is_from_top = first not in ("", ".", "..") and (root / first).exists() and not (here / first).exists()
    if path.is_relative_to(root) and not (is_bare or is_from_top or typed.startswith(("!", "**"))):
        return "*" if path == root else path.relative_to(root).as_posix() + "/" * typed.endswith("/")
    is_elsewhere = Path(typed).is_absolute() and path.exists() and not (root / typed.lstrip("/")).exists()
    if is_elsewhere or ".." in typed.split("/"):
        raise PodmateError(f"{typed[:200]} is outside this checkout: give a path from its top.")
    return typed
