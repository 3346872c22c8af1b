"""How much of a workspace's history is here to be read. What a shallow or partial clone lacks is never guessed."""

from collections.abc import Callable
from typing import NamedTuple

from connectors.git.history.mainline import Mainline
from connectors.git.history.merge_bases import merged_base
from connectors.git.history.merges import merge_bases
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location, root_commit
from connectors.git.plumbing.sandbox import Sandbox


class Usable(NamedTuple):
    """The target, the base and the target's tip, each None if it cannot be used, and `notes` that say why.

    `root` is the first commit of a history that has nothing in common with the main branch's, or empty before that
    commit is made.
    """

    main: Mainline | None
    base: str | None = None
    tip: str | None = None
    notes: tuple[str, ...] = ()
    root: str | None = None


def usable_history(
    git: Git,
    location: Location,
    common: Common,
    main: Mainline | None,
    head: str | None,
    branch: str | None,
    sandbox: Callable[[], Sandbox],
) -> Usable:
    if main is None:
        cause = "no main branch was found: name it under `branches` in .podmate.toml"
        return _unknown(main, cause) if head else Usable(main)
    name = main.name[:255]
    if not head and branch != common.refs.bare(main.ref):
        return Usable(None, root="")
    if head and not main.forks and (root := root_commit(git, location, head)) and root_commit(git, location, main.tip):
        return _unrelated(git, common, head, branch, root)
    if not head:
        return _unknown(main, f"nothing is committed here yet, and {name} has begun: pull it")
    if not main.forks:
        cause = f"no history in common with {name} is here, as in a shallow clone: try `git fetch --unshallow`"
        return _unknown(main, cause)
    base = main.forks[0]
    notes = list[str]()
    if main.is_gone:
        notes.append(f"What the main branch changed is unknown: {name} is gone. Run `git remote set-head origin -a`.")
    specs = (spec for key, spec in common.settings.items() if key.endswith(".partialclonefilter"))
    if any(not spec.startswith("blob:") for spec in specs):
        if not _has_trees(git, base, head):
            return _unknown(main, "this partial clone lacks the trees of the branch's commits")
        if not _has_trees(git, base, main.tip):
            return Usable(main, base, None, (f"What {name} changed is unknown: this partial clone lacks its trees.",))
    if main.forks[1:] and not (base := merged_base(sandbox(), main.forks) or ""):
        base = main.forks[0]
        notes.append(f"Several merge bases with {name} could not be merged, which needs git 2.39 and their files.")
    return Usable(main, base, main.tip, tuple(notes))


def _unrelated(git: Git, common: Common, head: str, branch: str | None, root: str) -> Usable:
    """Such a branch, like one that holds a web site, can only be merged into its own remote copy."""
    refs = common.refs
    name = refs.bare(common.settings.get(f"branch.{branch}.merge", branch or ""))
    if name in refs.remote_names():
        ref = refs.copies(name)[0]
        if forks := merge_bases(git, refs.tips[ref], head):
            return Usable(Mainline(ref, refs.tips[ref], forks[:1]), forks[0], refs.tips[ref], root=root)
    return Usable(None, root, root=root)


def _unknown(main: Mainline | None, cause: str) -> Usable:
    return Usable(main, notes=(f"Committed work is unknown, because {cause}.",))


def _has_trees(git: Git, base: str, tip: str) -> bool:
    try:
        git.run("log", "-m", "--raw", "--no-renames", "--format=", f"{base}..{tip}", "--")
    except GitFailed:
        return False
    return True
