"""Finds a repository's main worktree. Hooks use this too, so it imports little and starts no git."""

import os
import re
from contextlib import suppress


def main_worktree(common_dir: str, linked: list[str], memory: str) -> str | None:
    if os.path.basename(common_dir) == ".git":
        return os.path.dirname(common_dir)
    # A submodule's git folder is not in its checkout.
    named = re.search(r"(?m)^\s*worktree = (.+)", _read(common_dir, "config"))
    return os.path.join(common_dir, named[1]) if named else None


def _read(folder: str, name: str) -> str:
    with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
        return os.fsdecode(file.read(2**16)).strip()
    return ""
