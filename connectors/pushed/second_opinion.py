"""Has git really merge a checkout with the pushed branches about which the prediction is least sure.

Where the main branch has changed a file since either side left it, the prediction must guess how git will line the
three versions up. Git's own answer is kept until a shared file or the main branch changes.
"""

from collections.abc import Iterable
from concurrent.futures import Executor

from connectors.files.home import fingerprint
from connectors.git.diff.listing import Source
from connectors.git.work.reader import Reader
from connectors.git.work.trial_merge import merge_with_each
from connectors.pushed.branches import Branch
from connectors.pushed.cache import PushedCache, in_order
from schemas.domain.merges import MergeResult
from schemas.domain.work import Work
from schemas.errors import PodmateError


def second_opinions(
    reader: Reader, ours: Work, pushed: Iterable[tuple[Branch, Work]], cache: PushedCache, pool: Executor
) -> dict[Branch, MergeResult]:
    """A branch that git could not merge here has none."""
    stamps = {branch: stamp for branch, theirs in pushed if (stamp := _stamp(reader, ours, theirs))}
    viewer = fingerprint(ascii((reader.location.root, reader.branch)))
    found = cache.merge_results(viewer, stamps) if stamps else {}

    def opened(branch: Branch) -> Reader | None:
        try:
            source = Source(branch.bare, branch.tip, branch.tip)
            other = Reader(reader.location, reader.keyed, reader.checkout.repo, reader.common, source=source)
            other.outline()
        except PodmateError:
            return None
        return other

    unknown = [branch for branch in stamps if branch not in found]
    if others := {other: branch for other, branch in zip(pool.map(opened, unknown), unknown, strict=True) if other}:
        merged = merge_with_each(reader, _names(ours), [*others])
        new = {others[other]: result for other, result in merged.items()}
        cache.keep_merge_results(viewer, {branch: (stamps[branch], result) for branch, result in new.items()})
        found |= new
    return found


def _stamp(reader: Reader, ours: Work, theirs: Work) -> str | None:
    """Of all that git's answer depends on. None where the prediction needs no help."""
    one, other = ours.checkout, theirs.checkout
    shared = _names(ours) & _names(theirs)
    moved = {name for work in (ours, theirs) for file in work.main.files for name in (file.path, file.origin)}
    if (one.release, one.root) != (other.release, other.root) or shared.isdisjoint(moved):
        return None
    files = [file for file in ours.changes.files if not shared.isdisjoint((file.path, file.origin, file.main_path))]
    return fingerprint(ascii((one.head, one.tip, files, in_order(reader.contents.settings), reader.config)))


def _names(work: Work) -> set[str]:
    return {name for file in work.changes.files for name in (file.path, file.origin, file.main_path) if name}
