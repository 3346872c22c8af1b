"""What is near a path: from the store where the sidecar keeps it, and otherwise from git. Imports only what it must."""

import time
from collections.abc import Container
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from connectors.files.places import Worktree
from connectors.nearby import pod_work
from connectors.nearby.findings import Gap, Neighbour
from connectors.nearby.store import Nearby, Viewer
from podmate.laptop.nearby.pushed import pushed_neighbours

if TYPE_CHECKING:
    from connectors.hooks.edits import Rewrite

ASK_SECONDS = 30
"""With no sidecar, an edit asks the server itself, at most this often."""


class Around(NamedTuple):
    """`neighbours` is by path. There is a `viewer` only if the pod's work is known."""

    neighbours: dict[str, list[Neighbour]]
    gaps: list[Gap]
    viewer: Viewer | None


def refresh_if_unwatched(nearby: Nearby, tree: Worktree) -> None:
    is_due = not nearby.is_watched and abs(time.time() - nearby.asked_at) > ASK_SECONDS
    if is_due and pod_work.membership(nearby.folder):
        from podmate.laptop.nearby.teammates import catch_up

        nearby.asked_at = time.time()
        catch_up(tree.root)


def around(
    nearby: Nearby, tree: Worktree, others: list[Worktree], paths: list[str], former: Container[str] = ()
) -> Around:
    viewer = nearby.viewer(tree.root)
    gaps = list[Gap]()
    # What the sidecar could not read, or could not fit in a report, may still be read here.
    if viewer and nearby.is_watched and nearby.is_whole and all(nearby.viewer(one.root) for one in others):
        found = {path: nearby.local(tree.root, path) for path in paths}
    else:
        from podmate.laptop.nearby.unwatched import neighbours_beside

        found, gaps = neighbours_beside(nearby, tree, others, paths, former)
    pushed, unread = pushed_neighbours(nearby, tree, others, paths)
    gaps = [*dict.fromkeys((*gaps, *unread))]
    if not pod_work.known_at(nearby):
        return Around({path: [*found[path], *pushed.get(path, ())] for path in paths}, gaps, None)
    # A worktree that was added a moment ago is of the same repository as the rest.
    viewer = viewer or Viewer("", nearby.marks, [])
    for path in paths:
        theirs = pod_work.teammates(nearby, viewer, path)
        reported = {one.branch for one in theirs}
        found[path] = [*found[path], *theirs, *(one for one in pushed.get(path, ()) if one.branch not in reported)]
    return Around(found, [*gaps, *pod_work.gaps(nearby, viewer)], viewer)


def with_edit(
    nearby: Nearby, tree: Worktree, path: str, rewrite: "Rewrite", is_before: bool, neighbours: list[Neighbour]
) -> list[Neighbour]:
    """The neighbours, with those marked that this edit conflicts with, and the main branch if it is one."""
    from podmate.laptop.nearby.main_branch import main_branch
    from schemas.errors import PodmateError

    with suppress(PodmateError, OSError):
        main = main_branch(nearby, tree)
        # Where the local main branch is checked out, that worktree speaks for it.
        local = main.local
        own = {one.branch for one in neighbours if not one.member}
        if local and (path not in local.moved or local.name in own):
            local = None
        if not main.busy and (neighbours or path in main.moved or local):
            from podmate.laptop.nearby.coming_edit import contested

            judged = partial(contested, nearby.folder, tree.root, path, rewrite, is_before)
            found = judged(main, neighbours)
            return [*judged(local, []), *found] if local and all(one.workspace for one in found) else found
    return neighbours
