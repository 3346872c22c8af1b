"""Which files the main branch has changed since a worktree left it. Every edit asks, so the answer is kept."""

import os
import time
from typing import TYPE_CHECKING, NamedTuple

from connectors.files.places import Worktree
from connectors.nearby.store import Nearby
from podmate.laptop.nearby.unwatched import head_files, stamp_of

if TYPE_CHECKING:
    from connectors.git.plumbing.command import Git

KEPT_SECONDS = 300


class MainBranch(NamedTuple):
    """`base` is what reports are measured from, and `fork` is where git would merge from. `moved` gives each changed
    file's name at `tip`, which is empty if it is gone. A worktree is `busy` with a merge, a rebase or the like.
    `local` has the same of the local main branch, if that has unpushed commits which the worktree lacks.
    """

    name: str
    base: str
    fork: str
    tip: str
    moved: dict[str, str]
    busy: bool
    local: "MainBranch | None" = None


def main_branch(nearby: Nearby, tree: Worktree) -> MainBranch:
    memo = f"main {tree.root}"
    stamp, kept, at = nearby.memo(memo)
    name = kept["name"] if kept else ""
    now = _stamp(nearby, tree, name)
    if stamp == now and abs(time.time() - at) < KEPT_SECONDS:
        return MainBranch(**kept | {"local": kept.get("local") and MainBranch(**kept["local"])})
    main = _read(tree.root)
    if main.name != name:
        now = _stamp(nearby, tree, main.name)
        # This stamp comes after the reading, and so may be of a fetch that the reading missed.
        now = now if _is_at_tip(tree.root, main) else []
    nearby.keep_memos([(memo, now, main)])
    return main


def _is_at_tip(root: str, main: MainBranch) -> bool:
    from pathlib import Path

    from connectors.git.plumbing.command import Git

    return (Git(Path(root)).commit(main.name) or "").startswith(main.tip)


def _stamp(nearby: Nearby, tree: Worktree, name: str) -> list[list[int]]:
    copies = (f"refs/remotes/{name}", f"refs/heads/{name}", f"refs/heads/{name.partition('/')[2] or name}")
    shared = (os.path.join(tree.common_dir, one) for one in (*copies, "packed-refs", "reftable/tables.list", "config"))
    own = (os.path.join(tree.git_dir, one) for one in ("MERGE_HEAD", "FETCH_HEAD"))
    return stamp_of(*head_files(tree), *own, *shared, os.path.join(nearby.folder, "targets.json"))


def _read(root: str) -> MainBranch:
    from pathlib import Path

    from connectors.git.plumbing.command import Git, GitFailed
    from podmate.laptop.comparing.check import check_beside

    checked = check_beside(Path(root), [], lambda path: False, pushed=False)
    if not (workspaces := checked.workspaces):
        raise GitFailed(" ".join(checked.problems) or f"{root} could not be read.")
    git = Git(Path(root))
    ours = workspaces[0].work.checkout
    main = _since_fork(git, MainBranch(ours.target or "", ours.base, "", ours.tip, {}, bool(ours.operation)))
    name = main.name.partition("/")[2]
    tip = git.commit(f"refs/heads/{name}") if name else None
    if tip and git.lines("rev-list", "--max-count=1", tip, "--not", "HEAD", main.tip, "--", ok=(0, 128)):
        return main._replace(local=_since_fork(git, main._replace(name=name, tip=tip)))
    return main


def _since_fork(git: "Git", main: MainBranch) -> MainBranch:
    fork = "".join(git.lines("merge-base", "HEAD", main.tip, ok=(0, 1, 128))) if main.tip else ""
    moved = {}
    if fork and not fork.startswith(main.tip):
        listing = ("diff-tree", "-r", "-z", "--name-status")
        # A partial clone may lack the contents by which renames are found.
        found = git.fields(*listing, "-M", fork, main.tip, ok=(0, 128)) or git.fields(*listing, fork, main.tip)
        fields = iter(found)
        for status, path in zip(fields, fields, strict=False):
            moved[path] = next(fields) if status.startswith("R") else "" if status == "D" else path
    return main._replace(fork=fork, moved=moved)
