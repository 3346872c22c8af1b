"""Where a repository keeps its refs: as files in its git folder, in reftable, or in a folder apart from it.

Only the first kind may be read without git. The rest is known here so that changes and locks can be watched for.
"""

import os
from contextlib import suppress
from pathlib import Path

from connectors.git.plumbing.repository import Location, git_in

TABLES = "reftable/tables.list"
"""Replaced at every change to a ref. A linked worktree has its own, for HEAD and the like."""

# What git leaves in the file, so that older programs still know the folder for a repository.
_KEPT_ELSEWHERE = "ref: refs/heads/.invalid"


def head_file(git_dir: Path) -> str | None:
    """What HEAD holds, where refs are files in the git folder. None if git has to be asked."""
    with suppress(OSError):
        if (text := os.fsdecode((git_dir / "HEAD").read_bytes()).strip()) != _KEPT_ELSEWHERE:
            return text
    return None


def shared_folder(common_dir: Path) -> Path:
    """Holds the branches, and is laid out like the git folder, which it usually is."""
    if head_file(common_dir) is not None:
        return common_dir
    storage = "".join(git_in(common_dir).lines("config", "--local", "extensions.refStorage", ok=(0, 1)))
    return (common_dir / storage.partition("://")[2]).resolve()


def folders(location: Location) -> tuple[Path, Path]:
    """Those of a worktree's own refs, and of the shared ones."""
    shared = shared_folder(location.common_dir)
    is_main = location.git_dir == location.common_dir
    return shared if is_main else shared / "worktrees" / location.git_dir.name, shared


def is_locked(own: Path) -> bool:
    """Whether git is about to move the HEAD that this folder holds."""
    return (own / f"{TABLES}.lock").exists() or any(own.glob("*HEAD.lock"))
