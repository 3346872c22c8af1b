"""What the pushed branches have in a file. Git is asked only once a fetch, or this worktree, has changed the answer."""

import os
import time
from contextlib import suppress

from connectors.files.places import Worktree, folded
from connectors.nearby.findings import Gap, Neighbour
from connectors.nearby.store import Nearby
from podmate.laptop.nearby.unwatched import head_files, stamp_of

KEPT_SECONDS = 3_600
"""With no change to any file, a branch can still go dormant, and a teammate can stop reporting it."""


def refs_stamp(common_dir: str) -> list[list[int]]:
    """Changes whenever a remote-tracking branch does. Git moves one by renaming a file into its folder."""
    folders = [folder for folder, _, _ in os.walk(os.path.join(common_dir, "refs", "remotes"))]
    shared = (os.path.join(common_dir, name) for name in ("packed-refs", "reftable/tables.list", "config"))
    return stamp_of(*shared, *sorted(folders))


def may_have_pushed(tree: Worktree) -> bool:
    """False only if the files show no remote-tracking branch, or just a main one. That spares starting git."""
    if os.path.isdir(os.path.join(tree.common_dir, "reftable")):
        with suppress(OSError), open(os.path.join(tree.common_dir, "config"), "rb") as file:
            return b"[remote " in file.read()
    top = os.path.join(tree.common_dir, "refs", "remotes")
    names = {
        os.fsencode(os.path.join(folder, name)[len(top) + 1 :]) for folder, _, in_it in os.walk(top) for name in in_it
    }
    with suppress(OSError), open(os.path.join(tree.common_dir, "packed-refs"), "rb") as file:
        names.update(rest.partition(b"\n")[0] for rest in file.read().split(b" refs/remotes/", 3)[1:])
    names.discard(b"origin/HEAD")
    return len(names) > 1 or not names <= {b"origin/main", b"origin/master"}


def pushed_neighbours(
    nearby: Nearby, tree: Worktree, others: list[Worktree], paths: list[str]
) -> tuple[dict[str, list[Neighbour]], list[Gap]]:
    if not may_have_pushed(tree):
        return {}, []
    refs = refs_stamp(tree.common_dir)
    touched, gaps = _touched(nearby, tree, refs)
    # Another worktree that takes up a branch makes the remote's copy of it one's own.
    heads = stamp_of(*head_files(tree), *(os.path.join(other.git_dir, "HEAD") for other in others))
    found = {}
    unknown = {}
    for path in paths:
        if folded(path) in touched or folded(path).rpartition("/")[2] in touched:
            stamp = [*refs, *heads, *stamp_of(os.path.join(tree.root, path))]
            memo = nearby.memo(_name(tree, path))
            if memo.stamp == stamp and abs(time.time() - memo.at) < KEPT_SECONDS:
                found[path] = [Neighbour(**one) for one in memo.value]
            else:
                unknown[path] = stamp
    if unknown:
        from podmate.laptop.nearby.worktrees import read_beside

        wanted = {*map(folded, unknown)}
        read = read_beside(tree.root, [], lambda path: folded(path) in wanted, pushed=True)
        found |= {path: [one for one in read.neighbours if folded(path) in one.names] for path in unknown}
        gaps += read.gaps
        if not read.gaps:
            nearby.keep_memos((_name(tree, path), stamp, found[path]) for path, stamp in unknown.items())
    return found, gaps


def _name(tree: Worktree, path: str) -> str:
    return f"pushed {(tree.root, path)!a}"


def _touched(nearby: Nearby, tree: Worktree, refs: list[list[int]]) -> tuple[set[str], list[Gap]]:
    """The paths that any live branch changes, and the bare names of those that the main branch has moved since."""
    memo = nearby.memo("pushed paths")
    if memo.stamp == refs and abs(time.time() - memo.at) < KEPT_SECONDS:
        return set(memo.value), []
    from pathlib import Path

    from connectors.git.plumbing.refs import Common
    from connectors.git.plumbing.repository import locate
    from connectors.pushed.reading import PushedBranches
    from schemas.errors import PodmateError

    try:
        branches = PushedBranches(locate(Path(tree.root)), Common.read(Path(tree.root)), nearby.folder, checkouts=())
        moved = (path.rpartition("/")[2] for outline in branches.outlines.values() for path in outline.lost)
        touched = {*map(folded, (*branches.paths, *moved))}
    except PodmateError as error:
        return set(), [Gap(f"The pushed branches could not be read: {error}")]
    nearby.keep_memos([("pushed paths", refs, sorted(touched))])
    return touched, []
