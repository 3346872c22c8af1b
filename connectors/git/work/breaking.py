"""Picks, from checkouts on one machine, the further files that could break a merge without sharing a path.

What each side takes away or adds is cheap to find. New lines are read only in a language that has lost a name.
"""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from connectors.git.diff.jobs import Job
from connectors.git.languages.table import language_name
from connectors.git.names.relevance import has_names
from connectors.git.plumbing.raw_diff import Entry
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from schemas.domain.work import Work

if TYPE_CHECKING:
    from connectors.git.names.comparison import Effect


def with_names(readers: list[Reader], candidates: Candidates) -> dict[Reader, list[Job]]:
    """The candidates' jobs, and those files. A question about certain paths is only about conflicts."""
    is_alone = len(readers) == 1 and not (readers[0].unmerged.upstream.entries or candidates.meets_names_beyond)
    for reader in readers:
        reader.unmerged.names.is_on = not (candidates.is_narrowed or is_alone)
        reader.unmerged.names.languages = None
    if candidates.is_narrowed or is_alone:
        return candidates.jobs
    jobs = {reader: [job for job in candidates.outlines[reader][0] if not job.undone] for reader in readers}
    if candidates.meets_names_beyond:
        return {
            one: _with(candidates.jobs[one], [job for job in jobs[one] if has_names(job.entry.path)]) for one in jobs
        }
    effects = {reader: reader.unmerged.names.effects([job.entry for job in jobs[reader]]) for reader in readers}
    taking = {reader: _languages_taken_from(effects[reader]) for reader in readers}
    added = [{one.key for effect in some.values() for one in effect.adds} for some in effects.values()]
    adders = Counter(key for keys in added for key in keys)
    chosen = {}
    for (reader, own), keys in zip(effects.items(), added, strict=True):
        main = [path for path in reader.unmerged.upstream.entries if has_names(path)]
        names = reader.unmerged.names
        names.languages = {*map(language_name, main)}.union(*(taking[one] for one in readers if one is not reader))
        # One migration may follow another of the same side's, so all that it adds goes together.
        adds = bool(main) or any(adders[key] > 1 for key in keys)
        wanted = {
            entry
            for entry, effect in own.items()
            if (effect.changes and taking[reader]) or (effect.adds and adds) or names.is_read(entry)
        }
        chosen[reader] = _with(candidates.jobs[reader], [job for job in jobs[reader] if job.entry in wanted])
    return chosen


def all_names(readers: list[Reader], candidates: Candidates) -> Iterator[Work]:
    """Each one's files that may have names, for finding other work that could meet those."""
    for reader in readers:
        jobs, moves = candidates.outlines[reader]
        reader.describer.most_hunks = None
        reader.unmerged.sketches.is_on = False
        reader.unmerged.names.is_on = True
        reader.unmerged.names.languages = None
        if named := [job for job in jobs if has_names(job.entry.path)]:
            yield reader.describe(jobs, named, moves)


def _languages_taken_from(effects: "dict[Entry, Effect]") -> set[str | None]:
    return {
        language_name(entry.path)
        for entry, one in effects.items()
        for change in one.changes
        if change.taken.how != "kept"
    }


def _with(chosen: list[Job], more: list[Job]) -> list[Job]:
    return [*dict.fromkeys((*chosen, *more))]
