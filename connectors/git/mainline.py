"""Finds the main branch, and the commit at which a workspace left it.

The main branch is the remote's, as last fetched: a local `main` may be stale, and commits on it are unpushed work
like any other. Only with no remote copy does the local one count.
"""

from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from connectors.git.command import Git
from connectors.git.refs import Refs

USUAL_NAMES = ("main", "master", "trunk", "develop")


class Mainline(NamedTuple):
    """`base` is None when the history to find it is missing."""

    name: str
    tip: str
    base: str | None


def find_mainline(
    git: Git, refs: Refs, common_dir: Path, config: dict[str, str], patterns: tuple[str, ...], head: str | None
) -> Mainline | None:
    """Among the long-lived branches, the one that `head` is fewest commits ahead of."""
    chosen = [_freshest(git, config, refs.copies(name)) for name in _long_lived(refs, common_dir, config, patterns)]
    if not chosen:
        return None
    if head and len(chosen) > 1:
        chosen.sort(key=lambda ref: int(git.lines("rev-list", "--count", head, "--not", refs.tips[ref], "--")[0]))
    ref, tip = chosen[0], refs.tips[chosen[0]]
    bases = [] if not head else [head] if head == tip else git.lines("merge-base", tip, head, ok=(0, 1))
    return Mainline(ref.split("/", 2)[2], tip, next(iter(bases), None))


def _long_lived(refs: Refs, common_dir: Path, config: dict[str, str], patterns: tuple[str, ...]) -> list[str]:
    remote, local = refs.remote_names(), refs.names("refs/heads/")
    for prefix in refs.remotes:
        patterns = tuple(pattern.removeprefix(f"{prefix}/") for pattern in patterns)
    for names in (remote, local):
        if matching := [name for pattern in patterns for name in names if fnmatchcase(name, pattern)]:
            return list(dict.fromkeys(matching))
    for names in (remote, local):
        for name in (*refs.defaults, *USUAL_NAMES, config.get("init.defaultbranch")):
            if name in names:
                return [name]
    founding = [name for name in local if _founded(common_dir, name)]
    return founding[:1] or (local if len(local) == 1 and not remote else [])


def _founded(common_dir: Path, branch: str) -> bool:
    """Whether the repository's first commit was made on this branch."""
    with suppress(OSError), (common_dir / "logs/refs/heads" / branch).open("rb") as reflog:
        return b"\tcommit (initial)" in reflog.readline()
    return False


def _freshest(git: Git, config: dict[str, str], copies: list[str]) -> str:
    """In a fork, `upstream` is the main branch, unless the fork's copy is ahead by other people's commits alone."""
    if len(copies) == 1:
        return copies[0]
    upstream, fork = copies[:2]
    ahead = git.lines("log", "--left-right", "--no-merges", "--format=%m%ae", f"{upstream}...{fork}", "--")
    mine = ">" + config.get("user.email", "")
    return fork if ahead and all(line.startswith(">") and line != mine for line in ahead) else upstream
