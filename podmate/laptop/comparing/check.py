"""`podmate check`: the pipeline's own collision rules, run once on checkouts that are all on this machine.

Since both sides are here, git's own merge has the last word on what conflicts. Pushed branches that were not named may
be hundreds, so those are judged as a teammate's report is, and merged only where that is least sure.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.files.home import link_file
from connectors.files.own_folder import home
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.repository import Location, locate
from connectors.git.work.candidates import Candidates
from connectors.git.work.merger import Mergers
from connectors.git.work.reader import Reader
from connectors.git.work.together import Map, describe_together
from connectors.git.work.trial_merge import MergeResults, merge_for_real
from connectors.git.work.worktrees import Checkouts
from connectors.pushed.branches import if_any_is_work, remote_branches
from podmate.laptop.comparing.judged import KnownVerdicts
from podmate.laptop.comparing.naming import Named, Ref
from podmate.laptop.comparing.pushed import NearBranches, Scope, pushed_around, really_merged
from podmate.laptop.comparing.readers import Readers
from schemas.domain.collisions import RANK, Collision
from schemas.domain.merges import MergeResult
from schemas.domain.work import Carried, Changes, Work
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.main import with_main
from streams.rules.detectors.table import alone, between
from streams.rules.prediction.collisions import held_back
from streams.rules.prediction.duplicates import said_once
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace


class Checked(NamedTuple):
    """`problems` name what could not be read. The rest is still compared.

    `pushed` are the pushed branches that could meet the workspaces, of the `unmerged` ones that were looked at.
    `pushed_times` has when each of them all was last committed to. `verdicts` are those that were read, by their store.
    """

    workspaces: list[Workspace]
    collisions: list[Collision]
    problems: list[str]
    pushed: list[Workspace]
    unmerged: int
    pushed_times: tuple[int, ...]
    verdicts: dict[str, list[str]]


def is_joined(location: Location) -> bool:
    return link_file(Path(home()), location.common_dir).exists()


def check_beside(root: Path, others: Sequence[Path], concerns: Callable[[str], bool], pushed: bool) -> Checked:
    """Worktrees of one repository, with their work in the paths that `concerns` picks, whether or not it collides."""
    return check(Named(Checkouts.read([root, *others], locate(root))), Scope() if pushed else None, concerns)


def check(named: Named, pushed: Scope | None = None, concerns: Callable[[str], bool] | None = None) -> Checked:
    return Checker(named, concerns).first(pushed)


class Checker:
    """For one position of the branches, and one state of the settings."""

    def __init__(self, named: Named, concerns: Callable[[str], bool] | None = None) -> None:
        self._named = named
        self._concerns = concerns
        self._readers = Readers(named)
        self._mergers = Mergers()
        self.can_repeat = False

    def first(self, pushed: Scope | None) -> Checked:
        with self._readers as readers:
            if pushed and (here := self._named.checkouts.here) and (common := self._named.checkouts.common):
                # Git lists thousands of branches while the checkouts are opened.
                readers.pool.submit(if_any_is_work, Git(here.root), common, ())
            readers.open(with_local_mains=not self._concerns)
            # Which of too many untracked files are read turns on the other work, and that cannot be taken back.
            self.can_repeat = not any(reader.listing.left_out for reader in readers.all)
            return self._compared(pushed, readers.pool.map)

    def again(self, pushed: Scope | None, saved: Mapping[Path, Collection[str]]) -> Checked:
        """If it `can_repeat`, and nothing has happened since but that these files of each worktree were saved."""
        with self._readers as readers:
            for reader in readers.all:
                if not reader.listing.source and (paths := saved.get(reader.location.root)):
                    reader.take_saves(paths)
            # Little is left to wait for, so threads would only cost time.
            return self._compared(pushed, map)

    def _compared(self, pushed: Scope | None, each: Map) -> Checked:
        readers = self._readers
        concerns = self._concerns
        candidates = Candidates(readers.all, concerns)
        around = NearBranches(0, [], [])
        if pushed and readers.all:
            around = pushed_around(readers.all, candidates, concerns, pushed)
        works, failures = describe_together(readers.all, candidates, bool(readers.objects), each)
        workspaces = {
            reader: Workspace(
                readers.id(reader), readers.name(reader), _attributed(work, reader, readers.refs.get(reader))
            )
            for reader, work in works.items()
        }
        merged = really_merged(around, workspaces, readers.pool) if pushed and pushed.everything else {}
        judged = KnownVerdicts(reader for reader, one in workspaces.items() if one.sketches)
        results = merge_for_real([*workspaces], candidates, self._mergers)
        found = _collisions(workspaces, results, around.near, merged, judged)
        if concerns:
            found = [one for one in found if any(map(concerns, (one.path, *(side.path for side in one.sides))))]
        shown = [one for reader, one in workspaces.items() if reader in readers.refs or not reader.listing.source]
        problems = [*readers.problems, *map(str, failures), *around.problems]
        skipped = sum(not any(map(theirs.concerns, workspaces.values())) for theirs in around.near)
        return Checked(shown, found, problems, around.near, around.unmerged - skipped, around.times, judged.read)


def _attributed(work: Work, reader: Reader, ref: Ref | None) -> Work:
    """A ref that was named is never held back for its age or its author."""
    if ref is None:
        return work
    own = replace(work.checkout, name=as_text(ref.name)[:255], touched_at=None, received=(), foreign=(), former=())
    if ref.full.startswith("refs/remotes/"):
        for branch in remote_branches(reader.git, reader.common, ref.full)[:1]:
            own = replace(own, pushed=replace(branch.described(), is_bot=False))
    return replace(work, checkout=own)


def _collisions(
    workspaces: dict[Reader, Workspace],
    results: MergeResults,
    pushed: list[Workspace],
    merged: dict[tuple[str, str], MergeResult],
    judged: KnownVerdicts,
) -> list[Collision]:
    borrowed = Reviews([*workspaces.values()], by_author=False)
    found = list[Collision]()
    for first, second in combinations(workspaces, 2):
        evidence = Evidence(borrowed, results.between.get((first, second)), judged, one_member=True)
        found += between(workspaces[first], workspaces[second], evidence)
    for reader, workspace in workspaces.items():
        found += alone(workspace, Evidence(borrowed, results.with_main.get(reader), judged))
        if reader.tracked and _is_news(reader, pushed) and (result := results.with_tracked.get(reader)):
            checkout = replace(workspace.work.checkout, target=as_text(reader.tracked[0])[:255])
            pulling = replace(workspace.work, checkout=checkout, main=Changes(), carried=Carried())
            found += with_main(replace(workspace, work=pulling), Evidence(borrowed, result))
    for theirs, ours in product(pushed, workspaces.values()):
        if theirs.concerns(ours):
            found += between(theirs, ours, Evidence(borrowed, merged.get((theirs.id, ours.id)), judged))
    now = datetime.now(UTC)
    held = {workspace.id: workspace.held_as(now) for workspace in (*workspaces.values(), *pushed)}
    found = [held_back(one, held[one.sides[0].workspace] or held[one.sides[-1].workspace]) for one in found]
    return sorted(
        said_once(found), key=lambda collision: (-RANK[collision.severity], not collision.conflict, collision.path)
    )


def _is_news(reader: Reader, pushed: list[Workspace]) -> bool:
    """Whether the branch that it tracks is neither its own earlier state, nor compared as a pushed branch."""
    name, tip = reader.tracked or ("", "")
    return tip[:SHORT] not in reader.checkout.former and all(one.work.checkout.name != name for one in pushed)
