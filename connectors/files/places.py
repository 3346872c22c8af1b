"""Finds a file's worktree, its siblings and Podmate's folder for them, without starting git.

The git reader and platformdirs know the same, but take longer to import than a whole hook may.
"""

import os
import sys
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from connectors.files.main_worktree import main_worktree
from connectors.files.own_folder import home


class Worktree(NamedTuple):
    root: str
    git_dir: str
    common_dir: str


def worktree_around(folder: str) -> Worktree | None:
    """`folder` is a real path, and need not exist yet."""
    while not (found := worktree_at(folder)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return found


def files_at(path: str) -> list[tuple[Worktree, str]]:
    """The file as git names it, and where it leads if it is a link. It need not exist."""
    folder, name = os.path.split(path)
    found = []
    for real in dict.fromkeys((os.path.normpath(os.path.join(os.path.realpath(folder), name)), os.path.realpath(path))):
        if tree := worktree_around(os.path.dirname(real)):
            relative = os.path.relpath(real, tree.root).replace(os.sep, "/")
            if relative.partition("/")[0] != ".git":
                found.append((tree, relative))
    return found


def siblings(tree: Worktree) -> list[Worktree]:
    """The repository's other worktrees that exist now."""
    try:
        linked = [entry.path for entry in os.scandir(os.path.join(tree.common_dir, "worktrees"))]
    except OSError:
        return []
    roots = [os.path.dirname(os.path.join(git_dir, _read(git_dir, "gitdir"))) for git_dir in sorted(linked)]
    if tree.git_dir != tree.common_dir and (main := main_worktree(tree.common_dir, roots, folder_for(tree))):
        roots.insert(0, main)
    found = (worktree_at(os.path.realpath(root)) for root in roots)
    return [other for other in found if other and other.common_dir == tree.common_dir and other.root != tree.root]


def folder_for(tree: Worktree) -> str:
    return os.path.join(home(), "repositories", sha256(os.fsencode(tree.common_dir)).hexdigest()[:16])


def folded(path: str, platform: str = sys.platform) -> str:
    """One spelling for the names that this system takes for one file."""
    if not path.isascii():
        import unicodedata

        path = unicodedata.normalize("NFC", path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace"))
    return path.lower() if platform in ("darwin", "win32") else path


def worktree_at(root: str) -> Worktree | None:
    git_dir = os.path.join(root, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(root, _read(root, ".git").removeprefix("gitdir: "))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common_dir = os.path.join(git_dir, _read(git_dir, "commondir"))
    return Worktree(root, os.path.realpath(git_dir), os.path.realpath(common_dir))


def _read(folder: str, name: str) -> str:
    with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
        return os.fsdecode(file.read(2**16)).strip()
    return ""
