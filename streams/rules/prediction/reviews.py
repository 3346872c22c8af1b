"""Whose work a commit is. Checking out a teammate's branch does not make it yours.

A commit that was not made in a workspace is borrowed if its author is someone else, or if another workspace made it.
The second covers agents that share their user's git identity, and lasts after the author has rewritten the commit.
"""

from collections.abc import Collection, Iterable, Iterator

from streams.rules.prediction.workspace import Workspace


class Reviews:
    """`by_author` may be turned off where checkouts of anyone's commits are compared on purpose."""

    def __init__(self, workspaces: Iterable[Workspace], by_author: bool = True) -> None:
        self._workspaces = workspaces
        self._by_author = by_author
        self._known: dict[tuple[str, str], Collection[str]] = {}

    def __call__(self, workspace: Workspace) -> Collection[str]:
        checkout = workspace.work.checkout
        if (key := (workspace.id, checkout.head)) not in self._known:
            made_elsewhere = set(checkout.received).intersection(self._made_outside(workspace))
            self._known[key] = made_elsewhere.union(checkout.foreign if self._by_author else ())
        return self._known[key]

    def _made_outside(self, workspace: Workspace) -> Iterator[str]:
        for other in self._workspaces:
            # A member who parked a branch on one machine and has it out on another is at work on it.
            for line in (other, *(other.parked if other.member != workspace.member else ())):
                if other.id != workspace.id and not other.work.checkout.pushed:
                    checkout = line.work.checkout
                    yield from {*checkout.commits, *checkout.former}.difference(checkout.received, checkout.inherited)
