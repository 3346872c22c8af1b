"""Tells a branch's commits that were made here from those that were only fetched, as for a review."""

from collections.abc import Sequence
from typing import NamedTuple

from connectors.git.plumbing.command import Git
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.reflogs import ReflogEntry

MAX_FORMER = 50


class Authorship(NamedTuple):
    """As the fields of `Checkout` with these names."""

    received: tuple[str, ...] = ()
    foreign: tuple[str, ...] = ()
    former: tuple[str, ...] = ()


def authorship(git: Git, settings: dict[str, str], history: list[ReflogEntry], commits: Sequence[str]) -> Authorship:
    """Without a reflog or an email address, it cannot be told, and so everything counts as one's own."""
    if not history or not commits:
        return Authorship()
    made = {step.commit[:SHORT] for step in history if step.made_it}
    # A rebase logs each commit under HEAD, and only the last under the branch.
    on_branch = (step for step in history if step.ref != "HEAD" and (step.made_it or "(finish)" in step.message))
    former = [commit for commit in dict.fromkeys(step.commit[:SHORT] for step in on_branch) if commit not in commits]
    received = tuple(commit for commit in commits if commit not in made)
    return Authorship(received, _by_others(git, settings, received), tuple(former[:MAX_FORMER]))


def _by_others(git: Git, settings: dict[str, str], commits: tuple[str, ...]) -> tuple[str, ...]:
    given = [settings.get(f"{role}.email") for role in ("user", "author", "committer")]
    given += map(git.env.get, ("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"))
    mine = {address.lower() for address in given if address}
    if not (mine and commits):
        return ()
    listed = git.fields("log", "--no-walk=unsorted", "-z", "--format=%H%n%ae%n%ce", *commits, "--")
    people = (line.split("\n") for line in listed)
    return tuple(commit[:SHORT] for commit, *addresses in people if mine.isdisjoint(map(str.lower, addresses)))
