"""The pushed branches around the checkouts that are being compared."""

from collections.abc import Callable
from concurrent.futures import Executor
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import repository_folder
from connectors.files.own_folder import home
from connectors.git.diff.overlap import Reach
from connectors.git.keyed_hashes import as_text
from connectors.git.work.breaking import all_names
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from connectors.nearby.pod_work import reported_branches
from connectors.pushed.branches import Branch
from connectors.pushed.cache import PushedCache
from connectors.pushed.names import Sought
from connectors.pushed.reading import PushedBranches, edited, entries_in
from connectors.pushed.second_opinion import second_opinions
from podmate.laptop.comparing.readers import KEYED
from schemas.domain.merges import MergeResult
from schemas.errors import PodmateError
from streams.rules.prediction.workspace import Workspace

MANY_BRANCHES = 30
"""Reading more takes long enough to be worth a word."""


class Scope(NamedTuple):
    """`everything` adds the branches that interrupt no one, and those that teammates also report through the pod."""

    everything: bool = False
    on_reading: Callable[[int], None] = lambda count: None


class NearBranches(NamedTuple):
    """`unmerged` counts the branches that were looked at, and `near` are those that could meet the checkouts.

    `branches` has the branch of each of those, and `times` has the last commit's of all.
    """

    unmerged: int
    near: list[Workspace]
    problems: list[str]
    branches: tuple[Branch, ...] = ()
    times: tuple[int, ...] = ()


def pushed_around(
    readers: list[Reader], candidates: Candidates, concerns: Callable[[str], bool] | None, scope: Scope
) -> NearBranches:
    """For readers of one repository. It widens the candidates to what the pushed branches have changed."""
    first = readers[0]
    folder = _folder(first)
    local = [reader.checkout for reader in readers]
    reported = set() if scope.everything else reported_branches(folder)
    try:
        branches = PushedBranches(first.location, first.common, folder, local, reported, scope.everything)
        entries = candidates.entries()
        if concerns:
            entries = [entry for entry in entries if any(map(concerns, entry.paths))]
            entries += map(edited, filter(concerns, branches.paths))
        sought = Sought.by(all_names(readers, candidates)) if not concerns and branches.have_names else None
        works, problems, _ = branches.near(entries, KEYED, first.checkout.repo, scope.on_reading, sought)
        unmerged = branches.unmerged
    except PodmateError as error:
        return NearBranches(0, [], [f"The pushed branches could not be read: {error}"])
    if works:
        candidates.meets_names_beyond = any(file.names for work in works for file in work.changes.files)
        candidates.widen(Reach(entries_in(works), [move for work in works for move in work.changes.moved_dirs]))
    near = [Workspace(f"pushed:{work.checkout.name}", work.checkout.name, work) for work in works]
    by_name = {as_text(one.name)[:255]: one for one in branches.branches}
    times = tuple(one.at for one in branches.branches)
    return NearBranches(unmerged, near, problems, tuple(by_name[work.checkout.name] for work in works), times)


def really_merged(
    around: NearBranches, own: dict[Reader, Workspace], pool: Executor
) -> dict[tuple[str, str], MergeResult]:
    """By the ids of a live pushed branch and a checkout."""
    now = datetime.now(UTC)
    live = {branch: one for branch, one in zip(around.branches, around.near, strict=True) if not one.held_as(now)}
    found: dict[tuple[str, str], MergeResult] = {}
    for reader, ours in own.items() if live else ():
        pushed = [(branch, theirs.work) for branch, theirs in live.items() if theirs.concerns(ours)]
        results = second_opinions(reader, ours.work, pushed, PushedCache(_folder(reader)), pool)
        found |= {(live[branch].id, ours.id): result for branch, result in results.items()}
    return found


def _folder(reader: Reader) -> str:
    return str(repository_folder(Path(home()), reader.location.common_dir))
