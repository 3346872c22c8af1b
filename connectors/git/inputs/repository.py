"""All the inputs of a repository. Whatever decides which other files count is stamped before those are listed."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from connectors.files.places import Worktree, siblings, worktree_around
from connectors.files.stamps import CannotStamp, Stamps
from connectors.git.inputs.git_folders import stamp_git_folders
from connectors.git.inputs.settings import stamp_settings
from connectors.git.inputs.worktree_files import WorktreeFiles
from connectors.git.plumbing.merge_settings import is_true
from schemas.errors import PodmateError

INDEX_BYTES_PER_FILE = 100


class Stamped(NamedTuple):
    """`here` is the worktree around the folder, and `roots` are all that were stamped."""

    here: Worktree
    roots: list[Path]


def stamp_repository(stamps: Stamps, folder: Path) -> Stamped:
    """Raises `CannotStamp` wherever it is unsure. The reading that follows will say what is wrong."""
    try:
        return _stamp(stamps, folder)
    except (OSError, PodmateError, RecursionError):
        raise CannotStamp from None


def _stamp(stamps: Stamps, folder: Path) -> Stamped:
    if (here := worktree_around(str(folder))) is None or "GIT_REFERENCE_BACKEND" in os.environ:
        raise CannotStamp
    if sum(map(_files_in, (here, *siblings(here)))) > stamps.room:
        raise CannotStamp
    # The folder may be an ignored one, and become a repository of its own.
    for below in (folder, *folder.parents)[: len(folder.parts) - len(Path(here.root).parts)]:
        for name in (".git", "HEAD"):
            stamps.target(os.fsencode(below / name))
    stamp_git_folders(stamps, here)
    for link in Path(here.common_dir).glob("worktrees/*/gitdir"):
        # A worktree whose folder is away may come back.
        stamps.target(path := os.path.join(os.fsencode(link.parent), link.read_bytes().rstrip(b"\r\n")))
        stamps.target(os.path.dirname(path))
    roots = [Path(tree.root) for tree in (here, *siblings(here))]
    settings = stamp_settings(stamps, roots)
    if any(name == "extensions.refstorage" and "://" in value for name, value in settings):
        raise CannotStamp
    is_sparse = any(name == "index.sparse" and is_true(value) for name, value in settings)
    with ThreadPoolExecutor() as pool:
        worktrees = [*pool.map(lambda root: WorktreeFiles(root, is_sparse), roots)]
    if sum(map(len, worktrees)) > stamps.room:
        raise CannotStamp
    for files in worktrees:
        files.stamp(stamps)
    return Stamped(here, roots)


def _files_in(tree: Worktree) -> int:
    """A guess, which spares a large repository all further work."""
    with suppress(FileNotFoundError):
        return os.path.getsize(f"{tree.git_dir}/index") // INDEX_BYTES_PER_FILE
    return 0
