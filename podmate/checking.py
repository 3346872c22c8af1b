"""`podmate check`: the pipeline's own collision rules, run once on checkouts that are all on this machine."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from connectors.git.command import Git
from connectors.git.describe import Describer, Job
from connectors.git.keys import Keyed, as_text
from connectors.git.objects import Objects
from connectors.git.overlap import Moves, Reach
from connectors.git.personal import Personal, PersonalFiles
from connectors.git.reader import Reader
from connectors.git.repository import Location, locate
from connectors.git.siblings import Siblings
from connectors.home import link_file
from connectors.hooks.places import home
from podmate.threads import side_by_side
from schemas.collisions import RANK, Collision
from schemas.errors import PodmateError
from schemas.fields import MAX_FILES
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
        return _compare(Siblings(list(dict.fromkeys(locate(path).root for path in paths))), one_repository=False)
    return check_siblings(Siblings.around(Path.cwd()))


def check_siblings(siblings: Siblings) -> Checked:
    return _compare(siblings)


def is_joined(location: Location) -> bool:
    return link_file(Path(home()), location.common_dir).exists()


def check_beside(root: Path, others: Sequence[Path], concerns: Callable[[str], bool]) -> Checked:
    """Worktrees of one repository, with their work in the paths that `concerns` picks, whether or not it collides."""
    return _compare(Siblings.read([root, *others], locate(root)), concerns=concerns)


def _compare(siblings: Siblings, one_repository: bool = True, concerns: Callable[[str], bool] | None = None) -> Checked:
    roots, here, common, unfound = siblings
    keyed, problems = Keyed(os.urandom(32)), [*unfound]
    repo = Repo(as_text(roots[0].name), (keyed("this repository"),)) if one_repository else None
    objects = Objects(Git(here.root)) if here and common else None

    def outlined(root: Path) -> Reader | None:
        try:
            location = siblings.locate(root)
            # Nothing is sent from here, so the private list hides nothing.
            targets = Personal(targets=PersonalFiles(Path(home()), location.common_dir).targets())
            reader = Reader(location, keyed, repo, common, targets, objects=objects)
            reader.outline()
        except PodmateError as error:
            problems.append(str(error))
            return None
        return reader

    def described(reader: Reader) -> Workspace | None:
        try:
            work = reader.work(set(wanted[reader]).__contains__)
        except PodmateError as error:
            problems.append(str(error))
            return None
        return Workspace(as_text(str(reader.location.root)), names[reader.location.root], work)

    names = _names(roots)
    with objects or nullcontext():
        readers = [reader for reader in side_by_side(outlined, roots) if reader]
        wanted = _wanted(readers, concerns)
        skewed = len({reader.base for reader in readers}) > 1 or any(reader.upstream.entries for reader in readers)
        commits = [commit for reader in readers for commit in reader.commits.ids]
        for reader in readers:
            reader.describer.anchors = skewed
            reader.describer.since = skewed or len(set(commits)) < len(commits) or bool(reader.checkout.received)
        # With one process for their blobs, they can have one diff too. Whichever fails is named below.
        with suppress(PodmateError):
            if objects:
                Describer.describe_together({reader.describer: wanted[reader][:MAX_FILES] for reader in readers})
        workspaces = [workspace for workspace in side_by_side(described, readers) if workspace]
    borrowed = Reviews(workspaces, by_author=False)
    collisions = [
        collision for first, second in combinations(workspaces, 2) for collision in between(first, second, borrowed)
    ]
    collisions += [collision for workspace in workspaces for collision in with_main(workspace, borrowed)]
    collisions.sort(key=lambda collision: (-RANK[collision.severity], not collision.conflict, collision.path))
    return Checked(workspaces, collisions, problems)


def _wanted(readers: list[Reader], concerns: Callable[[str], bool] | None) -> dict[Reader, list[Job]]:
    """Parsing dominates, so only files that could meet another checkout's or the main branch's are read."""
    outlines = {reader: reader.outline() for reader in readers}
    reaches = {reader: _reach(reader, *outlines[reader]) for reader in readers}

    def chosen(reader: Reader, jobs: list[Job], moves: Moves) -> list[Job]:
        if concerns:
            return [job for job in jobs if any(concerns(path) for entry in job.entries for path in entry.paths)]
        on_main = reader.upstream.entries
        others = [*(reach for other, reach in reaches.items() if other is not reader), Reach(on_main.values(), [])]
        return [
            job
            for job in jobs
            # The main branch may have moved the folder that a file came to, or left.
            if (on_main and job.entry.changes_place)
            or any(reach.meets(entry, moves) for reach in others for entry in job.entries)
        ]

    return {reader: chosen(reader, *outlines[reader]) for reader in readers}


def _reach(reader: Reader, jobs: list[Job], moves: Moves) -> Reach:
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
