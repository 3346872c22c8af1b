"""What the MCP server and the pre-push hook ask about the worktree that they run in."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from connectors.client import Client
from connectors.git.keys import Keyed, as_text
from connectors.git.reader import Reader
from connectors.git.repository import Location, locate, superproject, worktrees
from podmate.joined import Joined
from schemas.neighbours import Neighbourhood, NeighboursRequest
from schemas.work import Checkout


class Elsewhere(NamedTuple):
    """The pod's answer about this repository. `ours` are this machine's worktrees, and `workspace` is this one."""

    found: Neighbourhood
    workspace: str
    ours: set[str]
    checkout: Checkout


def client_for(joined: Joined) -> Client:
    """One for each token, so that a long-lived server keeps its connection."""
    return _client(joined.link.server, joined.link.membership.token)


@cache
def _client(server: str, token: str) -> Client:
    return Client(server, token)


def worktree_of(joined: Joined | None) -> Location:
    """A submodule that is not joined itself belongs to the repository around it."""
    location = locate(Path.cwd())
    while joined and location.common_dir != joined.common_dir and (outer := superproject(location)):
        location = outer
    return location


def ask_pod(joined: Joined, location: Location, paths: list[str]) -> Elsewhere:
    membership = joined.link.membership
    checkout = Reader(location, Keyed(bytes.fromhex(membership.key))).checkout
    request = NeighboursRequest(checkout.repo.marks, tuple(map(as_text, paths)))
    ids = {
        root: f"{membership.member}/{joined.workspace(root)}"
        for root in (location.root, *worktrees(location.common_dir))
    }
    return Elsewhere(client_for(joined).neighbours(request), ids[location.root], {*ids.values()}, checkout)
