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
    roots: dict[Path, WorktreeFiles]


def stamp_repository(stamps: Stamps, folder: Path) -> Stamped:
    """Raises `CannotStamp` wherever it is unsure. The reading that follows will say what is wrong."""
    try:
        return _stamp(stamps, folder)
    except (OSError, PodmateError, RecursionError):
        raise CannotStamp from None


def stamp_saves(stamps: Stamps, earlier: Stamped, folder: Path) -> tuple[Stamped, dict[Path, set[str]]]:
    """With the files that were saved since, in each worktree. Raises `CannotStamp` if more than that has happened."""
    saved: dict[Path, set[str]] = {}
    try:
        if (here := worktree_around(str(folder))) is None or Path(here.root) not in earlier.roots:
            raise CannotStamp
        _stamp_way_down(stamps, here, folder)
        for path in stamps.renew():
            # One worktree may lie in a folder that another tracks.
            roots = [root for root, files in earlier.roots.items() if files.is_saved(path)]
            for root in roots:
                saved.setdefault(root, set()).add(os.path.relpath(os.fsdecode(path), root))
            if not (roots or any(files.has_same_names(path) for files in earlier.roots.values())):
                raise CannotStamp
    except OSError:
        raise CannotStamp from None
    return earlier._replace(here=here), saved


def _stamp(stamps: Stamps, folder: Path) -> Stamped:
    if (here := worktree_around(str(folder))) is None or "GIT_REFERENCE_BACKEND" in os.environ:
        raise CannotStamp
    if sum(map(_files_in, (here, *siblings(here)))) > stamps.room:
        raise CannotStamp
    _stamp_way_down(stamps, here, folder)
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
    return Stamped(here, dict(zip(roots, worktrees, strict=True)))


def _stamp_way_down(stamps: Stamps, here: Worktree, folder: Path) -> None:
    """The folder may be an ignored one, and become a repository of its own."""
    for below in (folder, *folder.parents)[: len(folder.parts) - len(Path(here.root).parts)]:
        for name in (".git", "HEAD"):
            stamps.target(os.fsencode(below / name))


def _files_in(tree: Worktree) -> int:
    """A guess, which spares a large repository all further work."""
    with suppress(FileNotFoundError):
        return os.path.getsize(f"{tree.git_dir}/index") // INDEX_BYTES_PER_FILE
    return 0
