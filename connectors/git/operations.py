"""What git is in the middle of in a worktree, read from the files that it keeps meanwhile."""

from pathlib import Path
from typing import NamedTuple

from connectors.git.command import Git
from connectors.git.refs import Refs
from connectors.git.repository import Location

_OPERATIONS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class Operation(NamedTuple):
    """For a rebase: the branch, and its commit from before. `stash` holds the changes that git set aside."""

    name: str
    branch: str | None = None
    head: str | None = None
    stash: str | None = None


def position_of(git: Git, location: Location, refs: Refs) -> tuple[str | None, str | None, Operation | None]:
    operation = _operation_in(location.git_dir)
    if operation and operation.head:
        return operation.head, operation.branch, operation
    return *refs.head(git, location.git_dir), operation


def _operation_in(git_dir: Path) -> Operation | None:
    for folder in (git_dir / "rebase-merge", git_dir / "rebase-apply"):
        if head := _first_line(folder / "orig-head"):
            name = _first_line(folder / "head-name") or ""
            branch = name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
            return Operation("rebase", branch, head, _first_line(folder / "autostash"))
    for file, name in _OPERATIONS.items():
        if (git_dir / file).exists():
            return Operation(name, stash=_first_line(git_dir / "MERGE_AUTOSTASH"))
    return None


def _first_line(path: Path) -> str | None:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return None
