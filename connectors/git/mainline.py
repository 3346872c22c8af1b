"""Finds a workspace's target among the long-lived branches, and the commit at which it left that.

The main branch is the remote's, as last fetched: a local `main` may be stale, and commits on it are unpushed work
like any other. Only with no remote copy does the local one count.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from connectors.git.command import Git
from connectors.git.merges import merge_base
from connectors.git.refs import Refs

USUAL_NAMES = ("main", "master", "trunk", "develop")
MAX_COMPARED = 20

# Only with a version: `release-notes` is someone's work.
_RELEASE = re.compile(
    r"((releases?|stable|maint|maintenance|support)[/-]v?\d+(\.\d+)*(\.x)?|v?\d+(\.\d+)*\.x|stable|maint)"
)


class Mainline(NamedTuple):
    """`base` is None when the history to find it is missing. `release` is its bare name, unless it is the default."""

    name: str
    tip: str
    base: str | None
    release: str | None = None


def find_mainline(
    git: Git,
    refs: Refs,
    common_dir: Path,
    config: dict[str, str],
    patterns: tuple[str, ...],
    head: str | None,
    chosen: str | None = None,
    hints: Callable[[], Iterable[str]] = list,
) -> Mainline | None:
    """The `chosen` branch if it exists, or else the long-lived one that `head` is fewest commits ahead of.

    A tie goes to the first of the `hints` among them, and then to the default branch.
    """
    names = long_lived(refs, common_dir, config, patterns)
    if chosen and refs.has(chosen):
        name = chosen
    elif not names:
        return None
    else:
        name = _nearest(git, refs, names, head, hints) if head and len(names) > 1 else names[0]
    ref = _freshest(git, config, refs.copies(name))
    tip = refs.tips[ref]
    base = head and (tip if refs.chains.between(head, tip) is not None else merge_base(git, tip, head))
    is_default = not names or name == names[0] or name == _default(refs, common_dir, config)
    return Mainline(ref.split("/", 2)[2], tip, base, None if is_default else name)


def long_lived(refs: Refs, common_dir: Path, config: dict[str, str], patterns: tuple[str, ...]) -> list[str]:
    """The default branch comes first."""
    remote, default = refs.remote_names(), _default(refs, common_dir, config)
    patterns = tuple(map(refs.bare, patterns))
    for names in (remote, refs.names("refs/heads/")):
        if matching := [name for pattern in patterns for name in names if fnmatchcase(name, pattern)]:
            return sorted(dict.fromkeys(matching), key=lambda name: name != default)
    releases = filter(_RELEASE.fullmatch, remote or refs.names("refs/heads/"))
    return [*dict.fromkeys([default, *releases])] if default else []


def _default(refs: Refs, common_dir: Path, config: dict[str, str]) -> str | None:
    remote, local = refs.remote_names(), refs.names("refs/heads/")
    for names in (remote, local):
        for name in (*refs.defaults, *USUAL_NAMES, config.get("init.defaultbranch")):
            if name in names:
                return name
    founding = (name for name in local if _founded(common_dir, name))
    return next(founding, local[0] if len(local) == 1 and not remote else None)


def _nearest(git: Git, refs: Refs, names: list[str], head: str, hints: Callable[[], Iterable[str]]) -> str:
    @cache
    def ahead(name: str) -> list[str]:
        return git.lines("rev-list", "--topo-order", head, "--not", *refs.copies(name), "--")

    def among(found: Collection[str]) -> list[str]:
        return [name for name in names[1:] if any(ref in found for ref in refs.copies(name))]

    hinted = islice((name for name in map(refs.bare, hints()) if name in names), 1)
    nearer = []
    # A repository may have hundreds. One can be nearer only if it has the oldest commit that the default lacks.
    if among(refs.not_merged_into(git, refs.copies(names[0])[0])) and (own := ahead(names[0])):
        holding = git.lines("for-each-ref", "--format=%(refname)", "--contains", own[-1], "refs/heads", "refs/remotes")
        nearer = among(set(holding))[:MAX_COMPARED]
    candidates = [*dict.fromkeys([*hinted, names[0], *nearer])]
    return candidates[0] if len(candidates) == 1 else min(candidates, key=lambda name: len(ahead(name)))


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
