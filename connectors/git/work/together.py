"""Describes several pieces of work that are all on this machine, as far as they could collide."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

from msgspec.structs import replace

from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.sketches.reader import SketchReader
from connectors.git.sketches.sketcher import Sketcher
from connectors.git.work.breaking import with_names
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from schemas.domain.sketches import likeness
from schemas.domain.work import Work
from schemas.errors import PodmateError

Map = Callable[[Callable[[Reader], Any], list[Reader]], Iterable[Any]]


class Described(NamedTuple):
    """`problems` name the pieces that could not be read. The others are in `works`."""

    works: dict[Reader, Work]
    problems: list[PodmateError]


def describe_together(readers: list[Reader], candidates: Candidates, share_objects: bool, each: Map) -> Described:
    """With one process for their blobs, they can have one diff too. `each` is `map`, or a pool's."""
    _ask_only_what_is_needed(readers, candidates.reach_beyond)
    for reader in readers:
        has_company = len(readers) > 1 or candidates.reach_beyond or bool(reader.unmerged.upstream.entries)
        reader.unmerged.sketches.is_on = has_company and not candidates.is_narrowed
        reader.unmerged.sketches.with_origins = candidates.reach_beyond
    chosen = candidates.jobs
    # Whichever fails is named below.
    with suppress(PodmateError):
        chosen = with_names(readers, candidates)
        if share_objects:
            _sketch_the_rest(readers, candidates, chosen)
            Describer.describe_together({one.describer: one.commits.with_merges(chosen[one]) for one in readers})
    found = dict(zip(readers, each(lambda one: _described(one, candidates, chosen[one]), readers), strict=True))
    alike = _alike(found)
    with suppress(PodmateError):
        SketchReader.ask_together([reader.unmerged.sketches for reader in alike if share_objects])
    for reader, is_elsewhere in alike.items():
        reader.unmerged.sketches.with_origins = True
        jobs = candidates.outlines[reader][0] if is_elsewhere else chosen[reader]
        found[reader] = _described(reader, candidates, jobs)
    works = {reader: work for reader, work in found.items() if isinstance(work, Work)}
    return Described(works, [problem for problem in found.values() if isinstance(problem, PodmateError)])


def _sketch_the_rest(readers: list[Reader], candidates: Candidates, chosen: dict[Reader, list[Job]]) -> None:
    """A sketch also needs the files that cannot collide."""
    rest = {}
    for reader in readers:
        if (sketches := reader.unmerged.sketches).is_on:
            entries = sketches.sketcher.counted(job.entry for job in candidates.outlines[reader][0])
            described = {job.entry for job in chosen[reader]}
            rest[sketches.sketcher] = [entry for entry in entries if entry not in described]
            reader.contents.attributes(entry.path for entry in (*entries, *described))
    Sketcher.read_together(rest, {})


def _alike(found: dict[Reader, Work | PodmateError]) -> dict[Reader, bool]:
    """Those that look like another, and whether that one is all in other files."""
    works = {reader: work for reader, work in found.items() if isinstance(work, Work) and work.sketch.bits}
    paths = {reader: {file.path for file in work.changes.files if not file.quiet} for reader, work in works.items()}
    alike: dict[Reader, bool] = {}
    for reader, other in permutations(works, 2):
        if likeness(works[reader].sketch.number, works[other].sketch.number).is_alike:
            alike[reader] = alike.get(reader, False) or paths[reader].isdisjoint(paths[other])
    return alike


def _described(reader: Reader, candidates: Candidates, chosen: list[Job]) -> Work | PodmateError:
    jobs, moves = candidates.outlines[reader]
    try:
        work = reader.describe(jobs, chosen, moves)
    except PodmateError as error:
        return error
    if unread := candidates.unread.get(reader):
        note = f"Cut: {unread:,} untracked file(s) that could collide were not read. Ignore what is not work."
        return replace(work, checkout=replace(work.checkout, notes=(*work.checkout.notes, note), omitted=unread))
    return work


def _ask_only_what_is_needed(readers: list[Reader], has_other_bases: bool) -> None:
    skewed = (
        has_other_bases
        or len({one.base for one in readers}) > 1
        or any(one.unmerged.upstream.entries for one in readers)
    )
    commits = [commit for reader in readers for commit in reader.commits.ids]
    for reader in readers:
        since = skewed or len(set(commits)) < len(commits) or bool(reader.checkout.received)
        reader.describer.provide(anchors=skewed, since=since)
        reader.describer.most_hunks = None
