"""What the other local worktrees have in a file, for a hook that has no sidecar to ask.

Reading them with git takes several times as long as the rest of a hook. So a worktree whose copy is the same as ours is
passed over, and an answer is kept for as long as what it was made from has not changed.
"""

import os
import stat
import time
from collections.abc import Container

from connectors.files.places import Worktree, folded
from connectors.nearby.findings import Gap, Neighbour
from connectors.nearby.store import Nearby

WORK_SECONDS = 30
"""Work can end with no change to its worktree, by landing on the main branch."""

NO_WORK_SECONDS = 600
MAX_COMPARED_BYTES = 4 * 2**20


def neighbours_beside(
    nearby: Nearby, tree: Worktree, others: list[Worktree], paths: list[str], former: Container[str] = ()
) -> tuple[dict[str, list[Neighbour]], list[Gap]]:
    """`former` are the paths that we have renamed. A worktree that lacks one too may have deleted it."""
    around: dict[str, list[Neighbour]] = {path: [] for path in paths}
    unknown = []
    gaps = _unfound(nearby, tree, others)
    for path in paths:
        ours = _stamp(tree, path)
        for other in others:
            if path not in former and _same(os.path.join(tree.root, path), os.path.join(other.root, path)):
                continue
            name = ascii((tree.root, other.root, path))
            theirs = _stamp(other, path)
            stamp, memo, at = nearby.memo(name)
            kept, kept_gaps = memo or ([], [])
            # Our own edits can make a conflict, but cannot give them work that they did not have.
            unchanged = stamp == [theirs, ours] if kept else stamp and (stamp[0], stamp[1][1:]) == (theirs, ours[1:])
            if unchanged and abs(time.time() - at) < (WORK_SECONDS if kept or kept_gaps else NO_WORK_SECONDS):
                around[path] += (Neighbour(**one) for one in kept)
                gaps += (Gap(**gap) for gap in kept_gaps)
            else:
                unknown.append((name, [theirs, ours], path, other.root))
    if unknown:
        from podmate.laptop.nearby.worktrees import read_beside

        wanted = {folded(path) for _, _, path, _ in unknown}
        read = read_beside(
            tree.root, sorted({root for *_, root in unknown}), lambda path: folded(path) in wanted, pushed=False
        )
        memos = []
        for name, stamp, path, root in unknown:
            theirs_there = [one for one in read.neighbours if one.workspace == root and folded(path) in one.names]
            around[path] += theirs_there
            if root in read.read:
                memos.append((name, stamp, (theirs_there, read.gaps)))
        nearby.keep_memos(memos)
        gaps += read.gaps
    return around, [*dict.fromkeys(gaps)]


def _unfound(nearby: Nearby, tree: Worktree, others: list[Worktree]) -> list[Gap]:
    """With no main worktree in sight, the repository is bare, or that one lies far from its git folder."""
    if any(one.git_dir == one.common_dir for one in (tree, *others)):
        return []
    _, notes, at = nearby.memo("unfound")
    if abs(time.time() - at) >= NO_WORK_SECONDS:
        from pathlib import Path

        from connectors.git.plumbing.repository import list_worktrees

        notes = list_worktrees(Path(tree.common_dir)).unfound
        nearby.keep_memos([("unfound", None, notes)])
    return [*map(Gap, notes)]


def head_files(tree: Worktree) -> list[str]:
    """One of these changes whenever git moves the worktree, in either format of refs, or its settings change."""
    moved = (os.path.join(tree.git_dir, name) for name in ("HEAD", "logs/HEAD", "reftable/tables.list"))
    return [*moved, os.path.join(tree.root, ".podmate.toml")]


def stamp_of(*files: str) -> list[list[int]]:
    return [[one.st_mtime_ns, one.st_ctime_ns, one.st_size, one.st_ino] if one else [] for one in map(_status, files)]


def _stamp(tree: Worktree, path: str) -> list[list[int]]:
    return stamp_of(os.path.join(tree.root, path), *head_files(tree))


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _same(ours: str, theirs: str) -> bool:
    a, b = _status(ours), _status(theirs)
    if a is None or b is None:
        return a is b
    if not (stat.S_ISREG(a.st_mode) and stat.S_ISREG(b.st_mode) and a.st_size == b.st_size <= MAX_COMPARED_BYTES):
        return False
    try:
        with open(ours, "rb") as first, open(theirs, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False
