"""Chooses as many branches as possible of which no two conflict."""

from collections.abc import Mapping, Sequence
from functools import cache

MAX_EXACT = 40
"""In a larger knot of conflicts, the branch with the fewest is taken until the rest is this small."""


def most_that_fit(branches: Sequence[int], conflicts: Mapping[int, frozenset[int]]) -> frozenset[int]:
    """Of equally large choices, one that prefers the earlier branches."""

    @cache
    def best(left: frozenset[int]) -> frozenset[int]:
        if not left:
            return left
        if (knot := _knot(left, conflicts)) != left:
            return best(knot) | best(left - knot)
        least = min(left, key=lambda one: (len(conflicts[one] & left), one))
        # A largest choice has this one, or one that it conflicts with.
        options = [least, *sorted(conflicts[least] & left)][: 1 if len(left) > MAX_EXACT else None]
        return max((best(left - conflicts[one] - {one}) | {one} for one in options), key=len)

    free = frozenset(one for one in branches if conflicts[one].isdisjoint(branches))
    chosen = set(free)
    left = frozenset(branches) - free
    while left:
        chosen |= best(knot := _knot(left, conflicts))
        left -= knot
    return frozenset(chosen)


def parents_first(branches: Sequence[int], parents: Mapping[int, frozenset[int]]) -> list[int]:
    """Otherwise in the given order."""
    ordered = list[int]()
    waiting = [*branches]
    while waiting:
        ordered.append(next((one for one in waiting if parents[one].isdisjoint(waiting)), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _knot(left: frozenset[int], conflicts: Mapping[int, frozenset[int]]) -> frozenset[int]:
    """The first branch, and all that a chain of conflicts ties to it."""
    found = {min(left)}
    while more := {other for one in found for other in conflicts[one] & left} - found:
        found |= more
    return frozenset(found)
