"""Which checkout an MCP call is about.

A server stays where it was started, while its agent, or one of several subagents, may move to another worktree. A call
is for the worktree that it names, or that its paths lead into. Failing both it is for the last one named, or the
server's own, and that is a guess wherever another could be meant.
"""

import os
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing.repository import Location, locate, locate_beside, superproject, worktrees
from connectors.moved_home import recall
from connectors.nearby.quoting import quoted
from podmate.laptop.joined import Joined, find_joined
from schemas.errors import PodmateError

MAX_PATH = 1_000


class Viewpoint(NamedTuple):
    """`paths` are from its top. `others` are the other worktrees, and `rivals` those that the caller may be in."""

    joined: Joined | None
    location: Location
    paths: set[str]
    others: list[Path]
    rivals: list[Path]

    @property
    def caveat(self) -> str:
        if not self.rivals:
            return ""
        return f"This is for {quoted(self.location.root.name)}: if you work in another worktree, pass it as `checkout`."


class Viewpoints:
    def __init__(self) -> None:
        self._named: list[Path] = []

    def joined(self) -> Joined | None:
        """Asked at every call, so the repository may be joined later."""
        recall(Path.cwd())
        return find_joined()

    def of(self, checkout: str | None, paths: tuple[str, ...] = ()) -> Viewpoint:
        joined = self.joined()
        start = worktree_of(joined)
        roots = [*dict.fromkeys([start.root, *worktrees(start.common_dir)])]
        named = _checkout(checkout, start.root, roots) if checkout else None
        top = named or start.root
        files = {path: _file(path, top, roots) for path in paths}
        # A path from the top says nothing of whose top is meant, unless it goes on into a worktree.
        pointed = {root for path, (root, _) in files.items() if os.path.isabs(path) or root != top}
        if len(pointed) > 1 and not named:
            raise PodmateError("These paths are in several worktrees: say with `checkout` which one you work in.")
        # An agent that has stayed at the start may still work elsewhere by full paths.
        chosen = pointed.pop() if len(pointed) == 1 and top == start.root else named
        guess = next((root for root in reversed(self._named) if root in roots), start.root)
        rivals = []
        if chosen:
            self._named = [*(root for root in self._named if root != chosen), chosen]
        else:
            nested = (root for root in roots if root.is_relative_to(start.root) or root in self._named)
            rivals = [root for root in nested if root != guess]
        root = chosen or guess
        others = [other for other in roots if other != root]
        return Viewpoint(joined, locate_beside(start, root), {name for _, name in files.values()}, others, rivals)


def worktree_of(joined: Joined | None) -> Location:
    """A submodule that is not joined itself belongs to the repository around it."""
    location = locate(Path.cwd())
    while joined and location.common_dir != joined.common_dir and (outer := superproject(location)):
        location = outer
    return location


def _holder(path: Path, roots: list[Path]) -> Path | None:
    return max((root for root in roots if path.is_relative_to(root)), key=lambda root: len(root.parts), default=None)


def _real(path: str, top: Path, argument: str) -> Path:
    if not path.strip() or len(path) > MAX_PATH or "\0" in path:
        raise PodmateError(f"{argument} must be a file or folder, in up to {MAX_PATH:,} characters.")
    return Path(os.path.realpath(top / path))


def _checkout(given: str, top: Path, roots: list[Path]) -> Path:
    real = _real(given, top, "`checkout`")
    if not os.path.exists(real) or (root := _holder(real, roots)) is None:
        raise PodmateError(f"{quoted(given)} is not in a worktree of this repository: give `checkout` the full path.")
    return root


def _file(given: str, top: Path, roots: list[Path]) -> tuple[Path, str]:
    real = _real(given, top, "Each of `paths`")
    if (root := _holder(real, roots)) is None or not (os.path.isabs(given) or real.is_relative_to(top)):
        raise PodmateError(f"{quoted(given)} is outside this worktree: give paths from its top.")
    if any(mark in given for mark in "*?") and not os.path.exists(real):
        raise PodmateError(f"{quoted(given)} looks like a pattern: give its folder instead.")
    return root, real.relative_to(root).as_posix()
