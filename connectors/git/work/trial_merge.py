"""Has git really merge checkouts that are all on this machine, and are for one target.

Each is merged with the main branch. Two are then judged as they would land: one goes into the main branch, and the
other merges the result, in both orders. Merging the two directly would also count what the main branch did between
their bases, so that decides only the paths at which one of them cannot land.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from connectors.git.plumbing.command import GitFailed
from connectors.git.plumbing.sandbox import Merged
from connectors.git.work.candidates import Candidates
from connectors.git.work.merger import Merge, Merger, Mergers, habits
from connectors.git.work.reader import Reader
from schemas.domain.merges import MergeResult, Unmerged

Pair = tuple[Reader, Reader]


class MergeResults(NamedTuple):
    """A checkout or a pair has none where git could not merge it, or did not need to."""

    with_main: dict[Reader, MergeResult]
    with_tracked: dict[Reader, MergeResult]
    between: dict[Pair, MergeResult]


def merge_for_real(readers: list[Reader], candidates: Candidates, mergers: Mergers) -> MergeResults:
    """`mergers` is empty at first. Given again, it spares the merges of work that has not changed since."""
    results = MergeResults({}, {}, {})
    for family in map(tuple, families(readers)):
        if family not in mergers or mergers[family].is_full:
            mergers[family] = Merger(family)
        wanted = {reader: {job.entry.path for job in candidates.jobs[reader]} for reader in family}
        _Trial(mergers[family], wanted, candidates.pairs([*family]), results)
    return results


def merge_with_each(reader: Reader, wanted: Collection[str], others: list[Reader]) -> dict[Reader, MergeResult]:
    """For work of one repository and one target. The others are not merged with each other."""
    results = MergeResults({}, {}, {})
    family = (*others, reader)
    _Trial(Merger(family), dict.fromkeys(family, wanted), [(other, reader) for other in others], results)
    return {other: result for (other, _), result in results.between.items()}


def families(readers: list[Reader]) -> list[list[Reader]]:
    """Those of one repository that are for one target, each in the order given."""
    found = list[list[Reader]]()
    for reader in readers:
        ours = reader.checkout
        kin = list[Reader]()
        for family in [*found]:
            theirs = family[0].checkout
            marks = {mark for one in family for mark in one.checkout.repo.marks}
            if (ours.release, ours.root) == (theirs.release, theirs.root) and marks & set(ours.repo.marks):
                found.remove(family)
                kin += family
        found.append([one for one in readers if one in kin or one is reader])
    return found


class _Trial:
    """`wanted` are the paths that could collide."""

    def __init__(
        self, merger: Merger, wanted: Mapping[Reader, Collection[str]], pairs: Sequence[Pair], results: MergeResults
    ) -> None:
        self.with_main, self.with_tracked, self.between = results
        readers = [*wanted]
        self._merger = merger
        self._wanted = wanted
        self._commits: dict[Reader, str] = {}
        self._merged: dict[Merge, Merged | None] = {}
        with suppress(GitFailed):
            self._run([reader for reader in readers if not reader.unmerged.is_complete], pairs, self._tips(readers))

    def _run(self, readers: list[Reader], pairs: Sequence[Pair], tips: dict[Reader, str]) -> None:
        behind = [reader for reader in readers if tips.get(reader, reader.base) != reader.base and _has_work(reader)]
        tracking = {reader: reader.tracked[1] for reader in readers if reader.tracked and _has_work(reader)}
        pairs = [pair for pair in pairs if set(pair) <= set(readers)]
        needed = (*behind, *tracking, *(reader for pair in pairs for reader in pair))
        self._commits = self._merger.commit({reader: self._wanted[reader] for reader in needed})
        self._merge([*((reader, tips[reader]) for reader in behind), *tracking.items()])
        self.with_main |= self._results({reader: tips[reader] for reader in behind})
        self.with_tracked |= self._results(tracking)
        for reader in behind:
            is_unfetched = tips[reader] != reader.tip and self.with_main.get(reader, MergeResult()).conflicts
            if is_unfetched and reader.unmerged.has_landed_in(tips[reader], self._merger.sandbox):
                self.with_main[reader] = MergeResult()
                self.between |= {pair: MergeResult() for pair in pairs if reader in pair}
        unknown = set(behind) - self.with_main.keys()
        pairs = [pair for pair in pairs if pair not in self.between and unknown.isdisjoint(pair)]
        paired = {reader for pair in pairs for reader in pair}
        landed = self._commits | self._landed({reader: tips[reader] for reader in behind if reader in paired})
        orders = {pair: self._orders(pair, landed) for pair in pairs}
        direct = {pair: (pair[0], self._commits[pair[1]]) for pair in pairs if self._stuck(pair)}
        self._merge([*(merge for merges in orders.values() for merge in merges), *direct.values()])
        for pair in pairs:
            if result := self._judge(pair, orders[pair], direct.get(pair)):
                self.between[pair] = result

    def _tips(self, readers: list[Reader]) -> dict[Reader, str]:
        """Of several clones, one may have fetched more than the rest."""
        tips = {reader: reader.tip for reader in readers if reader.tip}
        if len(distinct := set(tips.values())) > 1:
            newest, *others = self._merger.sandbox.git().lines("merge-base", "--independent", *distinct)
            return tips if others else dict.fromkeys(tips, newest)
        return tips

    def _landed(self, tips: dict[Reader, str]) -> dict[Reader, str]:
        """The main branch as it would be with each."""
        merges = {reader: merged for reader, tip in tips.items() if (merged := self._merged[reader, tip])}
        landings = [(tips[reader], self._commits[reader], merged.tree) for reader, merged in merges.items()]
        return dict(zip(merges, self._merger.land(landings), strict=True))

    def _orders(self, pair: Pair, landed: dict[Reader, str]) -> list[Merge]:
        first, second = pair
        is_symmetric = all(landed[one] == self._commits[one] for one in pair) and habits(first) == habits(second)
        return [(first, landed[second]), (second, landed[first])][: 1 if is_symmetric else 2]

    def _merge(self, merges: Iterable[Merge]) -> None:
        self._merged |= self._merger.merge(merges)

    def _results(self, tips: dict[Reader, str]) -> dict[Reader, MergeResult]:
        merges = {reader: merged for reader, tip in tips.items() if (merged := self._merged[reader, tip])}
        return {reader: self._result([reader], merged.conflicts) for reader, merged in merges.items()}

    def _stuck(self, pair: Pair) -> set[str]:
        """The paths at which either conflicts with the main branch."""
        results = [self.with_main[reader] for reader in pair if reader in self.with_main]
        return {name for result in results for conflict in result.conflicts for name in conflict.names}

    def _judge(self, pair: Pair, orders: list[Merge], direct: Merge | None) -> MergeResult | None:
        merges = [merged for merge in (*orders, direct) if merge and (merged := self._merged[merge])]
        if len(merges) < len(orders) + bool(direct):
            return None
        stuck = self._stuck(pair)
        conflicts = list[Unmerged]()
        doubtful = list[Unmerged]()
        in_order = merges[: len(orders)]
        for conflict in (one for merged in in_order for one in merged.conflicts if stuck.isdisjoint(one.names)):
            # Git sees that a submodule fast-forwards only in a checkout that has fetched both of its commits.
            if conflict.cause != "submodule":
                conflicts.append(conflict)
            elif all(conflict in merged.conflicts for merged in in_order):
                doubtful.append(conflict)
        if direct:
            found = [conflict for conflict in merges[-1].conflicts if not stuck.isdisjoint(conflict.names)]
            (conflicts if pair[0].base == pair[1].base else doubtful).extend(found)
        return self._result(pair, conflicts, doubtful)

    def _result(
        self, readers: Sequence[Reader], conflicts: Iterable[Unmerged], doubtful: Iterable[Unmerged] = ()
    ) -> MergeResult:
        unjudged = frozenset(path for reader in readers for path in self._merger.unjudged(reader))
        kept = dict[str, Unmerged]()
        doubts = {name for conflict in doubtful for name in conflict.names}
        for conflict in conflicts:
            if unjudged.isdisjoint(conflict.names) and not any(one.config.ignores(conflict.path) for one in readers):
                kept.setdefault(
                    conflict.path, conflict._replace(quiet=readers[0].config.is_quiet(conflict.path, False))
                )
        return MergeResult(tuple(kept.values()), unjudged, frozenset(doubts))


def _has_work(reader: Reader) -> bool:
    return bool(reader.listing.entries)
