"""Where a worktree's HEAD stands, and what git is in the middle of there."""

import os
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing.command import Git
from connectors.git.plumbing.ref_storage import head_file
from connectors.git.plumbing.refs import Refs
from connectors.git.plumbing.repository import Location

_STASH = "MERGE_AUTOSTASH"
# A stopped `merge --squash` has no MERGE_HEAD, but may have set changes aside.
_OPERATIONS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", _STASH: "merge"}


class Operation(NamedTuple):
    """For a rebase: the branch, and its commit from before. `stash` holds the changes that git set aside."""

    name: str
    branch: str | None = None
    head: str | None = None
    stash: str | None = None


class Position(NamedTuple):
    """An unborn branch has no `head`, and a detached HEAD no `branch`. During a rebase, both are from before it."""

    head: str | None
    branch: str | None
    operation: Operation | None


def position_of(git: Git, location: Location, refs: Refs) -> Position:
    git_dir = location.git_dir
    if rebase := _rebase_in(git_dir):
        return Position(rebase.head, rebase.branch, rebase)
    if (stored := head_file(git_dir)) is None:
        values, ref = _root_refs(git)
        # This one is a file in every format, and so git does not list it.
        values["MERGE_HEAD"] = _text(git_dir / "MERGE_HEAD")
    else:
        ref = stored.removeprefix("ref: ")
        values = {name: _text(git_dir / name) for name in _OPERATIONS} | {"HEAD": refs.tips.get(ref, "")}
    if not (head := values.get("HEAD")):
        head = git.commit("HEAD")
        ref = "".join(git.lines("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)))
    name = next((name for marker, name in _OPERATIONS.items() if values.get(marker)), None)
    return Position(head, _branch(ref), Operation(name, stash=values.get(_STASH) or None) if name else None)


def being_rebased(common_dir: Path) -> set[str]:
    """Git lists these branches as checked out nowhere, though each is still its worktree's."""
    rebases = map(_rebase_in, (common_dir, *common_dir.glob("worktrees/*")))
    return {rebase.branch for rebase in rebases if rebase and rebase.branch}


def _root_refs(git: Git) -> tuple[dict[str, str], str]:
    """Their commits, and the ref that HEAD names. Every git that has reftable has this option."""
    asked = ("--include-root-refs", "--format=%(refname) %(objectname) %(symref)", "HEAD", *_OPERATIONS)
    rows = [line.split(" ") for line in git.lines("for-each-ref", *asked)]
    return {name: commit for name, commit, _ in rows}, "".join(ref for name, _, ref in rows if name == "HEAD")


def _rebase_in(git_dir: Path) -> Operation | None:
    """A rebase's state is in files whatever the ref format, and no command prints it."""
    for folder in (git_dir / "rebase-merge", git_dir / "rebase-apply"):
        if head := _text(folder / "orig-head"):
            return Operation("rebase", _branch(_text(folder / "head-name")), head, _text(folder / "autostash") or None)
    return None


def _branch(ref: str) -> str | None:
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/") else None


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
