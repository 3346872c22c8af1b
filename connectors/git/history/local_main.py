"""Commits on the local main branch that are not pushed yet. They are that branch's work, and not also another's."""

from pathlib import Path
from typing import NamedTuple

from connectors.git.history.mainline import Mainline
from connectors.git.plumbing import reflogs
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.operations import being_rebased
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.refs import Refs
from schemas.fields import MAX_COMMITS

MAX_FORMER_TIPS = 50


class LocalMain(NamedTuple):
    name: str
    tip: str
    commits: frozenset[str]
    is_checked_out: bool


def find_local_main(
    git: Git, common_dir: Path, refs: Refs, main: Mainline | None, branch: str | None
) -> LocalMain | None:
    """None where it has no commits of its own, or is `branch` itself."""
    if main is None or (name := refs.bare(main.ref)) == branch:
        return None
    ref = f"refs/heads/{name}"
    if (tip := refs.tips.get(ref, main.tip)) == main.tip:
        return None
    if not (commits := git.lines("rev-list", f"--max-count={MAX_COMMITS}", tip, "--not", main.tip, "--")):
        return None
    folder = "\n".join(git.lines("for-each-ref", "--format=%(worktreepath)", ref))
    is_checked_out = Path(folder).is_dir() if folder else name in being_rebased(common_dir)
    return LocalMain(name, tip, frozenset(commit[:SHORT] for commit in commits), is_checked_out)


def was_rebased_with(git: Git, local: LocalMain, commit: str) -> bool:
    """Whether the branch once had this commit, and now has a copy of it: one with its author, date and subject."""
    former = [step.commit for step in reflogs.steps(git, f"refs/heads/{local.name}")[:MAX_FORMER_TIPS]]
    if git.lines("rev-list", "--max-count=1", commit, "--not", *former, "--"):
        return False
    own, *copies = git.lines("log", "--no-walk=unsorted", "--format=%at %ae %s", commit, *local.commits, "--")
    return own in copies
