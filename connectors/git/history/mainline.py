"""Finds a workspace's target among the long-lived branches, and the commit at which it left that.

The main branch is the remote's, as last fetched: a local `main` may be stale, and commits on it are unpushed work
like any other. Only with no remote copy does the local one count.
"""

import re
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from connectors.git.history.default_branch import DEVELOP_NAMES, MAIN_NAMES, as_recorded, find_default
from connectors.git.history.merges import merge_bases
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Common, Refs

MAX_COMPARED = 20

# Only with a version: `release-notes` is someone's work.
_RELEASE = re.compile(
    r"((releases?|stable|maint|maintenance|support)[/-]v?\d+(\.\d+)*(\.x)?|v?\d+(\.\d+)*\.x|stable|maint)"
)
# Teams also merge unfinished work into these to try it out, so being in one does not make it the target.
_SHARED_NAMES = {*MAIN_NAMES, "dev", "devel", "next", "integration", "staging", "testing", "qa", "uat", "beta"}
_SHARED_NAMES |= {"canary", "preprod", "prod", "production", "release"}
# How GitHub, Bitbucket and GitLab word a pull request's merge, and how GitHub signs a squash.
_PULL_REQUEST = re.compile(
    r"\S* (Merge pull request #|Merged in .*\(pull request #|Merge branch '.*' into ')|noreply@github\.com .*\(#\d+\)$"
)


class Mainline(NamedTuple):
    """`forks` are its merge bases with the workspace, and are missing where it has no history in common here.

    `ref` is its full name, and `release` its bare name unless it is the default. `is_gone` is as in `Default`.
    """

    ref: str
    tip: str
    forks: tuple[str, ...]
    release: str | None = None
    is_gone: bool = False

    @property
    def name(self) -> str:
        return self.ref.split("/", 2)[2]


def find_mainline(
    git: Git,
    refs: Refs,
    common_dir: Path,
    config: dict[str, str],
    patterns: tuple[str, ...],
    head: str | None,
    branch: str | None,
    chosen: str | None,
    hints: Callable[[], Iterable[str]],
) -> Mainline | None:
    """The `chosen` branch if it exists, or else the long-lived one that `head` is fewest commits ahead of.

    A tie goes to the first of the `hints` among them, and then to the default branch. The hints are the branch, the
    one that it tracks, and those that it was created from.
    """
    default, is_gone = find_default(git, refs, common_dir, config)
    names = _configured(refs, patterns, default)
    is_inferred = not names
    if default and is_inferred:
        known = refs.remote_names() or refs.names("refs/heads/")
        others = (name for name in known if name in DEVELOP_NAMES or _RELEASE.fullmatch(name))
        names = [*dict.fromkeys([default, *others])]

    def is_long_lived(name: str) -> bool:
        return name in names or (is_inferred and name != branch and _is_shared(git, refs, name, names[0]))

    def at(name: str) -> Mainline:
        ref = _freshest(git, config, refs.copies(name))
        tip = refs.tips[ref]
        forks = tuple[str, ...]()
        if head:
            forks = (tip,) if refs.chains.between(head, tip) is not None else merge_bases(git, tip, head)
        is_default = not names or name in (names[0], default)
        return Mainline(ref, tip, forks, None if is_default else name, is_gone and is_inferred and name == default)

    if chosen and refs.has(chosen):
        return at(chosen)._replace(is_gone=False)
    if not (names and head):
        return at(names[0]) if names else None
    hinted = [*islice(filter(is_long_lived, dict.fromkeys(map(refs.bare, hints()))), 1)]
    return at(_nearest(git, refs, names, head, hinted))


def long_lived(common: Common, patterns: tuple[str, ...]) -> set[str]:
    """By their names alone. Work is merged into these, so their own commits are nobody's."""
    settings, refs = common
    default = as_recorded(refs, settings)
    named = _configured(refs, patterns, default)
    usual = {*_SHARED_NAMES, *DEVELOP_NAMES}
    inferred = (name for name in refs.remote_names() if name in usual or _RELEASE.fullmatch(name))
    return {*(named or inferred), *filter(None, [default])}


def other_tracked(
    refs: Refs, config: dict[str, str], branch: str | None, main: Mainline | None
) -> tuple[str, str] | None:
    """The name and tip of what `git pull` would merge, unless that is the target or the branch's own remote copy."""
    name = config.get(f"branch.{branch}.merge", "").removeprefix("refs/heads/")
    remote_name = f"{config.get(f'branch.{branch}.remote')}/{name}"
    tip = refs.tips.get(f"refs/remotes/{remote_name}")
    return (remote_name, tip) if tip and main and name not in (branch, refs.bare(main.ref)) else None


def _configured(refs: Refs, patterns: tuple[str, ...], default: str | None) -> list[str]:
    """The default branch comes first."""
    patterns = tuple(map(refs.bare, patterns))
    for names in (refs.remote_names(), refs.names("refs/heads/")) if patterns else ():
        if matching := [name for pattern in patterns for name in names if fnmatchcase(name, pattern)]:
            return sorted(dict.fromkeys(matching), key=lambda name: name != default)
    return []


def _is_shared(git: Git, refs: Refs, name: str, default: str) -> bool:
    """Whether work that starts from this branch goes back into it. If not, it is a stack on someone's own branch."""
    ref = refs.copies(name)[0]
    is_remote = bool(refs.remote_names())
    if not refs.has(name) or is_remote == ref.startswith("refs/heads/") or not (is_remote or name in _SHARED_NAMES):
        return False
    asked = ("log", "--first-parent", "--max-count=50", "--format=%ce %s", ref, "--not", *refs.copies(default), "--")
    # One with no commits of its own is finished, or is an old name of the default branch.
    own = git.lines(*asked)
    return bool(own) if name in _SHARED_NAMES else any(map(_PULL_REQUEST.match, own))


def _nearest(git: Git, refs: Refs, names: list[str], head: str, hinted: list[str]) -> str:
    @cache
    def ahead(name: str) -> list[str]:
        return git.lines("rev-list", "--topo-order", head, "--not", *refs.copies(name), "--")

    def among(found: Collection[str]) -> list[str]:
        return [name for name in names[1:] if any(ref in found for ref in refs.copies(name))]

    nearer = []
    # A repository may have hundreds. One can be nearer only if it has the oldest commit that the default lacks.
    if names[1:] and among(refs.not_merged_into(git, refs.copies(names[0])[0])) and (own := ahead(names[0])):
        holding = git.lines("for-each-ref", "--format=%(refname)", "--contains", own[-1], "refs/heads", "refs/remotes")
        nearer = among(set(holding))[:MAX_COMPARED]
    candidates = [*dict.fromkeys([*hinted, names[0], *nearer])]
    return candidates[0] if len(candidates) == 1 else min(candidates, key=lambda name: len(ahead(name)))


def _freshest(git: Git, config: dict[str, str], copies: list[str]) -> str:
    """In a fork, `upstream` is the main branch, unless the fork's copy is ahead by other people's commits alone."""
    if len(copies) == 1:
        return copies[0]
    upstream, fork = copies[:2]
    ahead = git.lines("log", "--left-right", "--no-merges", "--format=%m%ae", f"{upstream}...{fork}", "--")
    mine = ">" + config.get("user.email", "")
    return fork if ahead and all(line.startswith(">") and line != mine for line in ahead) else upstream
