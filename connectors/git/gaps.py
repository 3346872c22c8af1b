"""How much of a workspace's history is here to be read. What a shallow or partial clone lacks is never guessed."""

from typing import NamedTuple

from connectors.git.command import Git, GitFailed
from connectors.git.mainline import Mainline


class Usable(NamedTuple):
    """The base and the main branch's tip, each None if it cannot be used, and `notes` that say why."""

    base: str | None = None
    tip: str | None = None
    notes: tuple[str, ...] = ()


def usable_history(git: Git, settings: dict[str, str], main: Mainline | None, head: str | None) -> Usable:
    if main is None:
        return _unknown("no main branch was found: name it under `branches` in .podmate.toml") if head else Usable()
    name = main.name[:255]
    if not (main.base and head):
        return _unknown(f"no history in common with {name} is here, as in a shallow clone: try `git fetch --unshallow`")
    if any(key.endswith(".partialclonefilter") and not spec.startswith("blob:") for key, spec in settings.items()):
        if not _has_trees(git, main.base, head):
            return _unknown("this partial clone lacks the trees of the branch's commits")
        if not _has_trees(git, main.base, main.tip):
            return Usable(main.base, None, (f"What {name} changed is unknown: this partial clone lacks its trees.",))
    return Usable(main.base, main.tip)


def _unknown(cause: str) -> Usable:
    return Usable(notes=(f"Committed work is unknown, because {cause}.",))


def _has_trees(git: Git, base: str, tip: str) -> bool:
    try:
        git.run("log", "-m", "--raw", "--no-renames", "--format=", f"{base}..{tip}", "--")
    except GitFailed:
        return False
    return True
