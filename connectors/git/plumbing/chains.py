"""The commits of several worktrees' branches, asked for together: starting git costs more than a short branch does.

Only a straight line of commits is answered for, because its order and its merge base are beyond doubt. For any other
history the caller asks git.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.raw_diff import Entry

MAX_CHAINED = 100


class Commit(NamedTuple):
    at: int
    parents: list[str]


def commits_between(git: Git, heads: Collection[str], base: str, most: int) -> dict[str, Commit]:
    """Children come before their parents."""
    asked = ("--topo-order", "--timestamp", "--parents", f"--max-count={most}", *heads, "--not", base, "--")
    return {commit: Commit(int(at), parents) for at, commit, *parents in map(str.split, git.lines("rev-list", *asked))}


class Chains:
    """Knows nothing until `read`."""

    def __init__(self) -> None:
        self._commits: dict[str, Commit] = {}
        self._changes: defaultdict[str, list[Entry]] = defaultdict(list)

    def read(self, git: Git, heads: Collection[str], tip: str) -> None:
        # A partial clone may lack the trees, which each worktree then finds out and says for itself.
        with suppress(GitFailed):
            listed = commits_between(git, heads, tip, MAX_CHAINED)
            plain = {commit: one for commit, one in listed.items() if len(one.parents) == 1}
            for commit, entry in raw_diff.commit_entries(git, [*plain], []):
                self._changes[commit].append(entry)
            self._commits = plain

    def between(self, head: str, base: str) -> dict[str, Commit] | None:
        """None unless a straight line is known to lead from `head` down to `base`."""
        line = {}
        while head != base:
            if head not in self._commits:
                return None
            line[head] = self._commits[head]
            head = line[head].parents[0]
        return line

    def changes(self, line: Collection[str]) -> Iterator[tuple[str, Entry]]:
        return ((commit, entry) for commit in line for entry in self._changes.get(commit, ()))
