"""Finds a repository's main worktree. Hooks use this too, so it imports little and starts no git.

After `--separate-git-dir`, the worktree names its git folder, but nothing names the worktree: git itself cannot list
it. So it is looked for near the other folders, and remembered once seen. A folder counts only if its `.git` leads back.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

REMEMBERED = "main-worktree"
MAX_NEIGHBOURS = 2_000


def main_worktree(common_dir: str, linked: list[str], memory: str) -> str | None:
    """`memory` is Podmate's folder for the repository. None if it is bare, or the worktree cannot be found."""
    if known := known_main_worktree(common_dir, memory):
        return known
    if is_bare(common_dir):
        return None
    found = {os.path.realpath(folder) for folder in _near(common_dir, linked) if is_main(folder, common_dir)}
    # A git folder called `.git` leads back from the folder around it, whether or not that is the worktree.
    found = found - {os.path.dirname(common_dir)} or found
    # A copy of the worktree leads back too, and nothing tells the two apart.
    return found.pop() if len(found) == 1 else None


def known_main_worktree(common_dir: str, memory: str) -> str | None:
    """Without searching."""
    if (seen := _read(memory, REMEMBERED)) and is_main(seen, common_dir):
        return seen
    around, name = os.path.split(common_dir)
    if name == ".git" and len([*islice(_children(around), 2)]) == 2:
        return around
    # A submodule's git folder names its checkout.
    named = (os.path.join(common_dir, path) for path in re.findall(r"(?m)^\s*worktree = (.+)", _config(common_dir)))
    return next((os.path.realpath(folder) for folder in named if is_main(folder, common_dir)), None)


def is_bare(common_dir: str) -> bool:
    return bool(re.search(r"(?mi)^\s*bare = true", _config(common_dir)))


def is_main(folder: str, common_dir: str) -> bool:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, _read(folder, ".git").removeprefix("gitdir: "))
    with suppress(OSError, ValueError):
        return os.path.samefile(git_dir, common_dir)
    return False


def _near(common_dir: str, linked: list[str]) -> Iterator[str]:
    """The folders above these, those beside them or their parents, and cousins that are named like the git folder."""
    parents = {os.path.dirname(os.path.normpath(folder)) for folder in (common_dir, *linked)}
    for folder in parents:
        yield folder
        while folder != (folder := os.path.dirname(folder)):
            yield folder
    name = os.path.basename(common_dir).removesuffix(".git")
    for parent in parents | {os.path.dirname(folder) for folder in parents}:
        for folder in islice(_children(parent), MAX_NEIGHBOURS):
            yield from (folder, os.path.join(folder, name))


def _children(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (entry.path for entry in entries)


def _config(common_dir: str) -> str:
    return "\n".join(_read(common_dir, name) for name in ("config", "config.worktree"))


def _read(folder: str, name: str) -> str:
    with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
        return os.fsdecode(file.read(2**16)).rstrip("\r\n")
    return ""
