"""Finds the commits of a branch that have landed under other ids, and whether a rebase that drops them would work."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache

from connectors.git.history.own_commits import OwnCommits
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.command import Git, GitFailed, pathspec
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.sandbox import Draft, Sandbox

MAX_COMMITS_TRIED = 30
MAX_LANDINGS_TRIED = 8
MAX_REPLAYED = 50


class Rebase:
    """Of a branch's own commits onto `tip`, which is called `onto`. Git does the merging, and only when asked."""

    def __init__(self, commits: OwnCommits, sandbox: Callable[[], Sandbox], onto: str, tip: str) -> None:
        self._commits = commits
        self._sandbox = sandbox
        self.onto = onto
        self._tip = tip
        self.head = next(iter(commits.parents), "")

    @property
    def is_needed(self) -> bool:
        """Whether the commits conflict with the tip as they are."""
        return self._remembered(self._conflicts) is not None

    @property
    def after(self) -> str | None:
        """The newest commit that at some point had nothing to add to the main branch."""
        return self._remembered(self._last_landed)

    @property
    def works(self) -> bool:
        """Whether `git rebase --onto` would replay each commit since `after` with no conflict."""
        return bool(self.after and self._remembered(self._replayed))

    @cached_property
    def _known(self) -> dict[str, str | None]:
        """A reader stands for one state of the settings, so its own answers outlast `forget_rebases`."""
        return _answers(self.head, self._tip)

    def _remembered(self, find: Callable[[], str | None]) -> str | None:
        known = self._known
        if find.__name__ not in known:
            try:
                known[find.__name__] = find()
            except GitFailed:
                return None
        return known[find.__name__]

    def _conflicts(self) -> str | None:
        """The first path that does."""
        (merged,) = self._sandbox().merge([(self.head, self._tip)]) if self.head else [None]
        return merged.conflicts[0].path if merged and merged.conflicts else None

    def _last_landed(self) -> str | None:
        trees, changed = self._main_commits()
        tried = list[tuple[str, str]]()
        commit = self.head
        for _ in range(MAX_COMMITS_TRIED):
            if not (parents := self._commits.parents.get(commit)):
                break
            paths = set() if parents[1:] else self._commits.paths_of(commit[:SHORT])
            landings = [landing for landing in trees if not paths or paths & changed[landing]]
            # A squash changes all of the branch's files, and later commits tend to change few of them.
            landings.sort(key=lambda landing: (-len(paths & changed[landing]), -len(changed[landing])))
            tried += [(landing, commit) for landing in landings[:MAX_LANDINGS_TRIED]]
            commit = parents[0]
        for (landing, commit), merged in zip(tried, self._sandbox().merge(tried), strict=True):
            if merged and not merged.conflicts and merged.tree == trees[landing]:
                return commit
        return None

    def _replayed(self) -> str | None:
        """The tree that the rebase ends with."""
        asked = ("--reverse", "--topo-order", "--no-merges", "--parents", f"{self.after}..{self.head}", "--")
        replayed = [line.split() for line in self._git.lines("rev-list", *asked)]
        if len(replayed) > MAX_REPLAYED:
            return None
        (tree,) = self._git.lines("rev-parse", f"{self._tip}^{{tree}}")
        for commit, *parents in replayed:
            # With the commit's own parent, so that the merge brings in that commit alone.
            (so_far,) = self._sandbox().commit([Draft(parents, tree)])
            (merged,) = self._sandbox().merge([(so_far, commit)])
            if merged is None or merged.conflicts:
                return None
            tree = merged.tree
        return tree

    @cached_property
    def _git(self) -> Git:
        return self._sandbox().git()

    def _main_commits(self) -> tuple[dict[str, str], defaultdict[str, set[str]]]:
        """The trees of those that changed any of the branch's files, newest first, and what each changed."""
        limit = pathspec(self._commits.paths)
        asked = ("--first-parent", "--max-count=1000", "--format=%H %T", self._tip, "--not", self.head, *limit)
        trees = dict(line.split() for line in self._git.lines("log", "--no-follow", *asked))
        changed = defaultdict[str, set[str]](set)
        for commit, entry in raw_diff.commit_entries(self._git, [*trees], ["--diff-merges=first-parent", *limit]):
            changed[commit].add(entry.path)
        return trees, changed


def forget_rebases() -> None:
    """For a reading that must go by the attributes and merge settings of this very moment."""
    _answers.cache_clear()


@lru_cache(256)
def _answers(_head: str, _tip: str) -> dict[str, str | None]:
    """A sidecar reads every worktree afresh whenever git moves anything, and these two commits settle the answers."""
    return {}
