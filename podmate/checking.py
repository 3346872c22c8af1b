"""`podmate check`: the pipeline's own collision rules, run once on checkouts that are all on this machine."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from connectors.git.describe import Job
from connectors.git.keys import Keyed, as_text
from connectors.git.overlap import Reach
from connectors.git.personal import Personal, PersonalFiles
from connectors.git.reader import Reader
from connectors.git.refs import Common
from connectors.git.repository import Location, common_dir_around, locate, locate_beside, worktrees
from connectors.hooks.places import home
from schemas.collisions import RANK, Collision
from schemas.errors import PodmateError
from schemas.work import Repo
from streams.rules.collisions import Workspace, between, with_main
from streams.rules.reviews import Reviews


class Checked(NamedTuple):
    """`problems` name the checkouts that could not be read. The others are still compared."""

    workspaces: list[Workspace]
    collisions: list[Collision]
    problems: list[str]


def check(paths: Sequence[Path]) -> Checked:
    """With no paths, the worktrees of the repository around the current folder."""
    if paths:
        return _compare(list(dict.fromkeys(locate(path).root for path in paths)), one_repository=False)
    here, roots = _worktrees_around(Path.cwd())
    return _compare(roots, here)


def check_beside(root: Path, others: Sequence[Path], concerns: Callable[[str], bool]) -> Checked:
    """Worktrees of one repository, with their work in the paths that `concerns` picks, whether or not it collides."""
    return _compare([root, *others], locate(root), concerns=concerns)


def _compare(
    roots: list[Path],
    here: Location | None = None,
    one_repository: bool = True,
    concerns: Callable[[str], bool] | None = None,
) -> Checked:
    keyed, problems = Keyed(os.urandom(32)), []
    repo = common = None
    if one_repository:
        repo = Repo(as_text(roots[0].name), (keyed("this repository"),))
        # A worktree that is broken is named below, and does not stop the others.
        with suppress(PodmateError):
            common = first if (first := Common.read(roots[0])).suits_every_worktree else None

    def outlined(root: Path) -> Reader | None:
        try:
            location = locate_beside(here, root) if here else locate(root)
            # Nothing is sent from here, so the private list hides nothing.
            targets = Personal(targets=PersonalFiles(Path(home()), location.common_dir).targets())
            reader = Reader(location, keyed, repo, common, targets)
            reader.outline()
        except PodmateError as error:
            problems.append(str(error))
            return None
        return reader

    def described(reader: Reader) -> Workspace | None:
        """Parsing dominates, so only files that could meet another checkout's or the main branch's are read."""
        others = [reach for other, reach in reaches.items() if other is not reader]
        others.append(Reach(reader.upstream.entries.values(), []))
        moves = reader.outline()[1]

        def wanted(job: Job) -> bool:
            if concerns:
                return any(concerns(path) for entry in job.entries for path in entry.paths)
            maybe_moved_by_main = bool(reader.upstream.entries) and job.entry.changes_place
            return maybe_moved_by_main or any(reach.meets(entry, moves) for reach in others for entry in job.entries)

        try:
            return Workspace(as_text(str(reader.location.root)), names[reader.location.root], reader.work(wanted))
        except PodmateError as error:
            problems.append(str(error))
            return None

    names = _names(roots)
    with ThreadPoolExecutor() as pool:
        readers = [reader for reader in pool.map(outlined, roots) if reader]
        reaches = {reader: _reach(reader) for reader in readers}
        skewed = len({reader.base for reader in readers}) > 1 or any(reader.upstream.entries for reader in readers)
        commits = [commit for reader in readers for commit in reader.commits.ids]
        for reader in readers:
            reader.describer.anchors = skewed
            reader.describer.since = skewed or len(set(commits)) < len(commits) or bool(reader.checkout.received)
        workspaces = [workspace for workspace in pool.map(described, readers) if workspace]
    borrowed = Reviews(workspaces, by_author=False)
    collisions = [
        collision for first, second in combinations(workspaces, 2) for collision in between(first, second, borrowed)
    ]
    collisions += [collision for workspace in workspaces for collision in with_main(workspace, borrowed)]
    collisions.sort(key=lambda collision: (-RANK[collision.severity], not collision.conflict, collision.path))
    return Checked(workspaces, collisions, problems)


def _worktrees_around(folder: Path) -> tuple[Location | None, list[Path]]:
    try:
        here = locate(folder)
    except PodmateError:
        # A bare repository is no checkout itself, but may have some.
        if (bare := common_dir_around(folder)) and (roots := worktrees(bare)):
            return None, roots
        raise
    return here, list(dict.fromkeys([*worktrees(here.common_dir), here.root]))


def _reach(reader: Reader) -> Reach:
    jobs, moves = reader.outline()
    entries, on_main = [entry for job in jobs for entry in job.entries], reader.upstream.entries
    # A file that the main branch removed may have any of the names that it added.
    if any(path in on_main and not on_main[path].new for entry in entries for path in entry.paths):
        entries += [entry for entry in on_main.values() if not entry.old]
    return Reach(entries, moves)


def _names(roots: list[Path]) -> dict[Path, str]:
    """The shortest ends of their paths that tell the checkouts apart."""
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return {root: as_text(Path(*root.parts[-depth:]).as_posix()) for root in roots}
