"""Who else has work in each file of a worktree, whether or not that file is open.

The main branch is left out, since a worktree that is a week behind would have most of its files listed.
"""

import os
from contextlib import closing

from connectors.files.places import Worktree, folder_for, siblings
from connectors.nearby import pod_work
from connectors.nearby.findings import Neighbour
from connectors.nearby.mutes import muting
from connectors.nearby.store import Nearby, Viewer
from podmate.laptop.nearby.pushed import may_have_pushed, refs_stamp
from podmate.laptop.nearby.unwatched import head_files, stamp_of
from podmate.laptop.nearby.worktrees import read_beside


class SharedFiles:
    """For one thread. The pushed branches may be hundreds, so they are read only when a branch has moved."""

    def __init__(self, tree: Worktree) -> None:
        self._tree = tree
        self._pushed = list[Neighbour]()
        self._pushed_stamp: object = None

    def read(self) -> dict[str, list[Neighbour]]:
        """By the path of our copy."""
        root = self._tree.root
        others = siblings(self._tree)
        found = list[Neighbour]()
        if others:
            found += read_beside(root, [one.root for one in others], lambda path: True, pushed=False).neighbours
        folder = folder_for(self._tree)
        reported = pod_work.reported_branches(folder)
        found += self._read_pushed(others, reported)
        with closing(Nearby(folder)) as nearby:
            viewer = None
            if pod_work.known_at(nearby):
                viewer = nearby.viewer(root) or Viewer("", nearby.marks, [])
                for path in pod_work.paths(nearby):
                    found += (one for one in pod_work.teammates(nearby, viewer, path) if path in one.names[:1])
            is_muted = muting(nearby, root, viewer)
            found = [one for one in found if not is_muted(one)]
        by_path: dict[str, list[Neighbour]] = {}
        for one in found:
            for path in filter(None, {one.path, one.old_path}):
                if ".." not in path.split("/") and os.path.lexists(os.path.join(root, path)):
                    by_path.setdefault(path, []).append(one)
        return by_path

    def _read_pushed(self, others: list[Worktree], reported: set[str]) -> list[Neighbour]:
        tree = self._tree
        heads = stamp_of(*head_files(tree), *(os.path.join(one.git_dir, "HEAD") for one in others))
        stamp = refs_stamp(tree.common_dir), heads, reported
        if stamp != self._pushed_stamp:
            read = read_beside(tree.root, [], lambda path: True, pushed=True) if may_have_pushed(tree) else None
            self._pushed = read.neighbours if read else []
            self._pushed_stamp = stamp
        return self._pushed
