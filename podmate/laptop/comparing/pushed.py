"""The pushed branches around the checkouts that are being compared."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import repository_folder
from connectors.files.places import home
from connectors.git.diff.overlap import Reach
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from connectors.nearby.pod_work import reported_branches
from connectors.pushed.reading import PushedBranches, edited, entries_in
from podmate.laptop.comparing.readers import KEYED
from schemas.errors import PodmateError
from streams.rules.prediction.workspace import Workspace


class Scope(NamedTuple):
    """`everything` adds the branches that interrupt no one, and those that teammates also report through the pod."""

    everything: bool = False
    on_reading: Callable[[int], None] = lambda count: None


class Around(NamedTuple):
    """`unmerged` counts the branches that were looked at, and `near` are those that could meet the checkouts."""

    unmerged: int
    near: list[Workspace]
    problems: list[str]


def pushed_around(
    readers: list[Reader], candidates: Candidates, concerns: Callable[[str], bool] | None, scope: Scope
) -> Around:
    """For readers of one repository. It widens the candidates to what the pushed branches have changed."""
    first = readers[0]
    folder = str(repository_folder(Path(home()), first.location.common_dir))
    local = {*first.common.refs.in_worktrees, *(reader.branch for reader in readers if reader.branch)}
    reported = set() if scope.everything else reported_branches(folder)
    try:
        branches = PushedBranches(first.location, first.common, folder, local, reported, scope.everything)
        entries = candidates.entries()
        if concerns:
            entries = [entry for entry in entries if any(map(concerns, entry.paths))]
            entries += map(edited, filter(concerns, branches.paths))
        works, problems = branches.near(entries, KEYED, first.checkout.repo, scope.on_reading)
        unmerged = branches.unmerged
    except PodmateError as error:
        return Around(0, [], [f"The pushed branches could not be read: {error}"])
    if works:
        candidates.widen(Reach(entries_in(works), [move for work in works for move in work.changes.moved_dirs]))
    near = [Workspace(f"pushed:{work.checkout.name}", work.checkout.name, work) for work in works]
    return Around(unmerged, near, problems)
