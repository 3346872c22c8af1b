"""Commits on the local main branch that are not pushed yet. They are that branch's work, and not also another's."""

from pathlib import Path
from typing import NamedTuple

from connectors.git.history.mainline import Mainline
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.refs import Refs
from schemas.fields import MAX_COMMITS


class LocalMain(NamedTuple):
    name: str
    tip: str
    commits: frozenset[str]
    is_checked_out: bool


def find_local_main(git: Git, refs: Refs, main: Mainline | None, branch: str | None) -> LocalMain | None:
    """None where it has no commits of its own, or is `branch` itself."""
    if main is None or (name := refs.bare(main.ref)) == branch:
        return None
    ref = f"refs/heads/{name}"
    if (tip := refs.tips.get(ref, main.tip)) == main.tip:
        return None
    if not (commits := git.lines("rev-list", f"--max-count={MAX_COMMITS}", tip, "--not", main.tip, "--")):
        return None
    folder = "\n".join(git.lines("for-each-ref", "--format=%(worktreepath)", ref))
    return LocalMain(name, tip, frozenset(commit[:SHORT] for commit in commits), bool(folder) and Path(folder).is_dir())
