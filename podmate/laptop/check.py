"""`podmate check`: the pipeline's own collision rules, run once on checkouts that are all on this machine.

Since both sides are here, git's own merge has the last word on what conflicts.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.files.home import link_file
from connectors.files.places import home
from connectors.git.diff.listing import Source
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.personal_settings import Personal, PersonalFiles
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.repository import Location, locate
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from connectors.git.work.together import describe_together
from connectors.git.work.trial_merge import Verdicts, merge_for_real
from connectors.git.work.worktrees import Checkouts
from schemas.domain.collisions import RANK, Collision
from schemas.domain.work import Carried, Changes, Repo, Work
from schemas.errors import PodmateError
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main import with_main
from streams.rules.detectors.table import alone, between
from streams.rules.prediction.collisions import held_back
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace


class Checked(NamedTuple):
    """`problems` name the checkouts that could not be read. The others are still compared."""

    workspaces: list[Workspace]
    collisions: list[Collision]
    problems: list[str]


def is_joined(location: Location) -> bool:
    return link_file(Path(home()), location.common_dir).exists()


def check_beside(root: Path, others: Sequence[Path], concerns: Callable[[str], bool]) -> Checked:
    """Worktrees of one repository, with their work in the paths that `concerns` picks, whether or not it collides."""
    return check(Checkouts.read([root, *others], locate(root)), concerns=concerns)


def check(siblings: Checkouts, concerns: Callable[[str], bool] | None = None) -> Checked:
    roots, here, common, unfound = siblings
    keyed = Keyed(os.urandom(32))
    problems = [*unfound]
    repo = Repo(as_text(roots[0].name), (keyed("this repository"),)) if here or common else None
    objects = Objects(Git(here.root)) if here and common else None

    def outlined(root: Path, source: Source | None = None) -> Reader | None:
        try:
            location = siblings.locate(root)
            # Nothing is sent from here, so the private list hides nothing.
            targets = Personal(targets=PersonalFiles(Path(home()), location.common_dir).targets())
            reader = Reader(location, keyed, repo, common, targets, source, objects)
            reader.outline()
        except PodmateError as error:
            problems.append(str(error))
            return None
        return reader

    def workspace(reader: Reader, work: Work) -> Workspace:
        root = reader.location.root
        if reader.listing.source:
            return Workspace(as_text(f"{root}:{reader.branch}"), f"{names[root]}'s local {work.checkout.branch}", work)
        return Workspace(as_text(str(root)), names[root], work)

    names = _names(roots)
    with objects or nullcontext(), ThreadPoolExecutor() as pool:
        readers = [reader for reader in pool.map(outlined, roots) if reader]
        if not concerns:
            readers += _local_mains(readers, outlined)
        candidates = Candidates(readers, concerns)
        works, failures = describe_together(readers, candidates, bool(objects), pool.map)
        problems += map(str, failures)
        workspaces = {reader: workspace(reader, work) for reader, work in works.items()}
        collisions = _collisions(workspaces, merge_for_real([*workspaces], candidates))
    if concerns:
        collisions = [one for one in collisions if any(map(concerns, (one.path, *(side.path for side in one.sides))))]
    return Checked([one for reader, one in workspaces.items() if not reader.listing.source], collisions, problems)


def _local_mains(readers: list[Reader], read: Callable[[Path, Source], Reader | None]) -> list[Reader]:
    """Unpushed commits on a main branch that none of the checkouts is on are work too."""
    have = {(reader.location.common_dir, reader.branch): True for reader in readers}
    found = []
    for reader in readers:
        if local := reader.local_main:
            key = reader.location.common_dir, local.name
            if key not in have:
                other = read(reader.location.root, Source(local.name, local.tip, local.tip))
                have[key] = bool(other)
                found += [other] if other else []
            if have[key]:
                reader.unmerged.count_as_landed(local)
    return found


def _collisions(workspaces: dict[Reader, Workspace], verdicts: Verdicts) -> list[Collision]:
    borrowed = Reviews([*workspaces.values()], by_author=False)
    found = list[Collision]()
    for first, second in combinations(workspaces, 2):
        evidence = Evidence(borrowed, verdicts.between.get((first, second)))
        found += between(workspaces[first], workspaces[second], evidence)
    for reader, workspace in workspaces.items():
        found += alone(workspace, Evidence(borrowed, verdicts.with_main.get(reader)))
        if reader.tracked and (verdict := verdicts.with_tracked.get(reader)):
            checkout = replace(workspace.work.checkout, target=as_text(reader.tracked[0])[:255])
            pulling = replace(workspace.work, checkout=checkout, main=Changes(), carried=Carried())
            found += with_main(replace(workspace, work=pulling), Evidence(borrowed, verdict))
    now = datetime.now(UTC)
    dormant = {workspace.id for workspace in workspaces.values() if workspace.is_dormant(now)}
    found = [held_back(one, "dormant") if dormant & {side.workspace for side in one.sides} else one for one in found]
    return sorted(found, key=lambda collision: (-RANK[collision.severity], not collision.conflict, collision.path))


def _names(roots: list[Path]) -> dict[Path, str]:
    """The shortest ends of their paths that tell the checkouts apart."""
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return {root: as_text(Path(*root.parts[-depth:]).as_posix()) for root in roots}
