"""Which of the branches that are to land make the same change, so that `podmate order` lands only one of those."""

from collections.abc import Collection, Iterable
from itertools import combinations

from podmate.laptop.comparing.judged import KnownVerdicts
from schemas.domain.collisions import Collision
from streams.rules.detectors import duplicate, main_duplicate, table
from streams.rules.detectors.interface import Evidence
from streams.rules.prediction.workspace import Workspace


class Twice:
    """A branch is its place in `lines`. One that is paired with itself is like a commit on the main branch."""

    def __init__(self, lines: list[Workspace], verdicts: KnownVerdicts) -> None:
        evidence = Evidence(judged=verdicts)
        self.pairs: dict[tuple[int, int], Collision] = {}
        for place, ours in enumerate(lines):
            for one in main_duplicate.with_main(ours, evidence):
                if _is_told(one, table.alone(ours, evidence)):
                    self.pairs[place, place] = one
        for (first, ours), (second, theirs) in combinations(enumerate(lines), 2):
            for one in duplicate.between(ours, theirs, evidence):
                if _is_told(one, table.between(ours, theirs, evidence)):
                    self.pairs[first, second] = self.pairs[second, first] = one
        self.dropped = {
            second
            for first, second in self.pairs
            if first == second or verdicts.keeps(lines[first].line, lines[second].line)
        }
        """Those that need not land, whatever the order."""

    def instead_of(self, place: int, landing: Collection[int]) -> dict[int, Collision]:
        """What makes this one needless, once those have landed."""
        return {one: self.pairs[one, place] for one in (place, *landing) if (one, place) in self.pairs}


def _is_told(likeness: Collision, collisions: Iterable[Collision]) -> bool:
    """A weak likeness between two that have no card is mostly related work, and no reason to drop either."""
    is_confirmed = bool(likeness.alike and likeness.alike.confirmed)
    return is_confirmed or any(one.severity != "info" for one in collisions)
