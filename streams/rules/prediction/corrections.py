"""Corrects a prediction by git's own merge. The prediction still gives the lines and the functions."""

from collections import defaultdict

from schemas.domain.merges import MergeResult, Unmerged
from schemas.domain.work import FileChange
from streams.rules.prediction.clashes import Clash, worst_at_each_path
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.merge import merging_cleanly


def corrected(predicted: list[Clash], result: MergeResult, ours: Footprint, theirs: Footprint) -> list[Clash]:
    by_name = defaultdict[str, list[Clash]](list)
    for clash in predicted:
        for name in clash.names:
            by_name[name].append(clash)
    found = list[Clash]()
    explained = set[str]()
    for conflict in result.conflicts:
        near = [clash for name in sorted(conflict.names) for clash in by_name[name]]
        foreseen = [clash for clash in near if clash.conflict]
        explained.update(clash.path for clash in near)
        found += [clash if clash.path in conflict.names else clash._replace(path=conflict.path) for clash in foreseen]
        if not foreseen:
            sides = (near[0].ours, near[0].theirs) if near else (_file(ours, conflict), _file(theirs, conflict))
            found.append(Clash(conflict.path, conflict.cause, *sides))
    no_say = result.unjudged | result.doubtful
    for clash in predicted:
        if clash.path in explained:
            continue
        if not (clash.conflict or clash.cause == "unknown") or not no_say.isdisjoint(clash.names):
            found.append(clash)
        elif clash.cause not in ("directory_rename", "file_directory"):
            found.append(merging_cleanly(clash.path, clash.ours, clash.theirs))
    return worst_at_each_path(*found)


def _file(side: Footprint, conflict: Unmerged) -> FileChange:
    """A side may have no change of that name: a directory, or a file that only the merge bases disagree on."""
    known = (index.get(name) for name in sorted(conflict.names) for index in (side.present, side.by_origin))
    return next(filter(None, known), FileChange(conflict.path, "modified", quiet=conflict.quiet))
