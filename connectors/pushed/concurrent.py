"""Pairs of pull requests and pushed branches that were open at the same time: a history that has no merge commits."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from connectors.git.history.default_branch import as_recorded
from connectors.git.history.mainline import long_lived
from connectors.git.history.merges import merge_bases
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Common

OPEN_AFTER_SECONDS = 86_400
"""Git does not record when a pull request closed, so each counts as open for this long after its last commit."""

_PLACES = ("refs/pull/**/head", "refs/merge-requests/**/head", "refs/pull-requests/**/from", "refs/remotes")


class Opened(NamedTuple):
    """`base` is where it left the main branch."""

    tip: str
    base: str


class _Line(NamedTuple):
    tip: str
    commits: frozenset[str]
    start: int
    end: int


def concurrent_pairs(git: Git, most: int) -> list[tuple[Opened, Opened]]:
    """The newest first. The first of a pair left the main branch no later than the second. Stacks are left out."""
    common = Common.through(git)
    default = as_recorded(common.refs, common.settings)
    main = common.refs.tips[common.refs.copies(default)[0]] if default else git.commit("HEAD")
    if main is None:
        return []
    places = {commit: place for place, commit in enumerate(git.lines("rev-list", "--topo-order", main, "--"))}
    bases: dict[str, tuple[str, ...]] = {}
    found = list[tuple[Opened, Opened]]()
    for pair in _overlapping(_lines(git, common, main)):
        bases |= {line.tip: merge_bases(git, main, line.tip) for line in pair if line.tip not in bases}
        if all(len(bases[line.tip]) == 1 for line in pair):
            first, second = sorted(
                (Opened(one.tip, bases[one.tip][0]) for one in pair), key=lambda one: -places[one.base]
            )
            found.append((first, second))
            if len(found) == most:
                break
    return found


def fetch_command(git: Git) -> str:
    """The one that brings the pull requests."""
    settings, refs = Common.through(git)
    remote = next(iter(refs.remotes), "origin")
    theirs = "merge-requests" if "gitlab" in settings.get(f"remote.{remote}.url", "").lower() else "pull"
    return shlex.join(["git", "fetch", remote, f"+refs/{theirs}/*/head:refs/{theirs}/*/head"])


def _lines(git: Git, common: Common, main: str) -> list[_Line]:
    targets = long_lived(common, ())
    rows = (line.split(" ") for line in git.lines("for-each-ref", "--format=%(objectname) %(refname)", *_PLACES))
    tips = {tip for tip, ref in rows if common.refs.bare(ref) not in targets and not ref.endswith(("/HEAD", "/merge"))}
    stdin = "".join([*(f"{tip}\n" for tip in tips), f"^{main}\n"]).encode()
    listed = git.run("rev-list", "--stdin", "--format=%H %at %ct %P", stdin=stdin).decode().splitlines()[1::2]
    commits = {commit: (int(made), int(at), parents) for commit, made, at, *parents in map(str.split, listed)}
    found = []
    for tip in sorted(tips & commits.keys()):
        own = set[str]()
        waiting = [tip]
        while waiting:
            if (commit := waiting.pop()) in commits and commit not in own:
                own.add(commit)
                waiting += commits[commit][2]
        start = min(commits[commit][0] for commit in own)
        found.append(_Line(tip, frozenset(own), start, commits[tip][1] + OPEN_AFTER_SECONDS))
    return found


def _overlapping(lines: list[_Line]) -> Iterator[tuple[_Line, _Line]]:
    newest = sorted(lines, key=lambda line: -line.end)
    for place, line in enumerate(newest):
        for other in newest[place + 1 :]:
            if other.end < line.start:
                break
            if line.commits.isdisjoint(other.commits):
                yield line, other
