"""`podmate order`: in which order to land branches, found by having git really merge them."""

from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.work.candidates import Candidates
from connectors.git.work.landing import Landing
from connectors.git.work.reader import Reader
from connectors.git.work.together import describe_together
from connectors.git.work.trial_merge import families
from podmate.laptop.comparing.judged import KnownVerdicts
from podmate.laptop.comparing.naming import Named
from podmate.laptop.comparing.readers import Readers
from podmate.laptop.comparing.twice import Twice
from schemas.domain.breakages import what_breaks
from schemas.domain.collisions import Collision
from schemas.text import listed
from streams.rules.detectors import build, main_build
from streams.rules.detectors.interface import Evidence
from streams.rules.prediction.landing_order import most_that_fit, parents_first
from streams.rules.prediction.workspace import Workspace

_Breaks = dict[tuple[int, int], list[Collision]]
"""By the places of two branches. One that is paired with itself breaks with the main branch."""


class Step(Struct, frozen=True, omit_defaults=True):
    """`conflicts_with` are earlier branches, or the main branch. With no `paths`, it lands cleanly.

    `breaks` say why it would not build, in those of the paths that git would merge. `same_as` has an earlier branch,
    or the main branch, that seems to make the same change. Then only one of them should land.
    """

    branch: str
    conflicts_with: list[str]
    paths: list[str]
    breaks: list[str] = []
    same_as: list[str] = []


class Order(NamedTuple):
    steps: list[Step]
    problems: list[str]


def landing_order(named: Named) -> Order:
    """Work for different targets cannot conflict, so each target's is ordered apart."""
    with Readers(named) as readers:
        readers.open(with_local_mains=True)
        candidates = Candidates(readers.all, None)
        works, failures = describe_together(readers.all, candidates, bool(readers.objects), readers.pool.map)
        order = Order([], [*readers.problems, *map(str, failures)])
        for reader, work in works.items():
            order.problems.extend(f"{readers.name(reader)}: {note}" for note in work.checkout.notes)
        mains = list[Step]()
        unmerged = [one for one in works if one.listing.entries and one.head and not one.unmerged.is_complete]
        for family in families(unmerged):
            branches = [one.checkout.branch for one in family]
            names = [
                branch if branch and one not in readers.refs and branches.count(branch) == 1 else readers.name(one)
                for one, branch in zip(family, branches, strict=True)
            ]
            lines = [Workspace(readers.id(one), name, works[one]) for one, name in zip(family, names, strict=True)]
            plan = _Plan(family, names, candidates, _breaking(lines), Twice(lines, KnownVerdicts(family)))
            steps = plan.steps()
            mains += steps[: len(plan.mains)]
            order.steps.extend(steps)
            if unjudged := sorted(plan.landing.unjudged):
                order.problems.append(f"{listed(unjudged)} could not be compared, so the order may not hold there.")
    # After the local main branches, the clean ones of every target come first.
    order.steps.sort(key=lambda step: (step not in mains, bool(step.paths)))
    return order


def _breaking(lines: list[Workspace]) -> _Breaks:
    found: _Breaks = {(place, place): main_build.with_main(one, Evidence()) for place, one in enumerate(lines)}
    for (first, ours), (second, theirs) in combinations(enumerate(lines), 2):
        found[first, second] = found[second, first] = build.between(ours, theirs, Evidence())
    return {pair: collisions for pair, collisions in found.items() if collisions}


class _Plan:
    """A branch is its place in `readers`. The `mains` are local main branches: their commits have landed already."""

    def __init__(
        self, readers: list[Reader], names: list[str], candidates: Candidates, breaks: _Breaks, twice: Twice
    ) -> None:
        self._twice = twice
        self._breaks = breaks
        self._barred = {*breaks, *twice.pairs}
        self._readers = readers
        self._names = names
        self._places = range(len(readers))
        self.landing = Landing({one: {job.entry.path for job in candidates.jobs[one]} for one in readers})
        self.mains = [at for at, one in enumerate(readers) if one.checkout.is_local_main and one.checkout.commits]
        self._parents = {
            child: frozenset(one for one in self._places if _is_built_on(readers[child], readers[one]))
            for child in self._places
        } | dict.fromkeys(self.mains, frozenset[int]())
        alone = self.landing.landed([(self.landing.main, reader) for reader in readers])
        self._with_main = [paths for _, paths in alone]
        pairs = [(readers.index(first), readers.index(second)) for first, second in candidates.pairs(readers)]
        found = self.landing.conflicts([(alone[first][0], readers[second]) for first, second in pairs])
        self._between: dict[tuple[int, int], set[str]] = {}
        for (first, second), paths in zip(pairs, found, strict=True):
            if own := paths - self._with_main[first] - self._with_main[second]:
                self._between[first, second] = self._between[second, first] = own
        for (first, second), collisions in breaks.items():
            known = self._with_main[first] if first == second else self._between.setdefault((first, second), set())
            known.update(path for collision in collisions for path in collision.broken_paths)

    def steps(self) -> list[Step]:
        """Two that merge can still conflict with a third together, so the choice is tried in full."""
        conflicts = {
            one: frozenset(other for other in self._places if self._excludes(one, other)) for one in self._places
        }
        able = [one for one in self._places if not any(self._with_main[part] for part in self._stack(one))]
        able = [one for one in able if self._twice.dropped.isdisjoint(self._stack(one))]
        able = [one for one in able if one not in self.mains and conflicts[one].isdisjoint(self.mains)]
        chosen = most_that_fit(able, conflicts)
        main, steps = self._after_local_mains()
        clean = [place for place, step in steps.items() if not step.paths]
        for place in parents_first(sorted(able, key=lambda one: one not in chosen), self._parents):
            if self._parents[place] <= set(clean) and not any((one, place) in self._barred for one in clean):
                ((after, paths),) = self.landing.landed([(main, self._readers[place])])
                if not paths:
                    main = after
                    clean.append(place)
        left = [one for one in self._places if one not in clean and one not in steps]
        rest = parents_first(sorted(left, key=self._twice.dropped.__contains__), self._parents)
        found = self.landing.conflicts([(main, self._readers[place]) for place in rest])
        steps |= {place: Step(self._names[place], [], []) for place in clean}
        for place, paths in zip(rest, found, strict=True):
            steps[place] = self._rebased(place, steps, paths)
        return [*steps.values()]

    def _after_local_mains(self) -> tuple[str, dict[int, Step]]:
        """The main branch with those that land cleanly, and the step of each."""
        main = self.landing.main
        steps: dict[int, Step] = {}
        for place in self.mains:
            ((after, paths),) = self.landing.landed([(main, self._readers[place])])
            if paths or any((one, place) in self._barred for one in (place, *steps)):
                steps[place] = self._rebased(place, steps, paths)
            else:
                main = after
                steps[place] = Step(self._names[place], [], [])
        return main, steps

    def _stack(self, place: int) -> set[int]:
        return {place, *self._parents[place]}

    def _excludes(self, one: int, other: int) -> bool:
        """A branch cannot land without those that it is built on."""
        pairs = ((a, b) for a in self._stack(one) for b in self._stack(other))
        return one != other and any((a, b) in self._between or (a != b and (a, b) in self._barred) for a, b in pairs)

    def _rebased(self, place: int, earlier: dict[int, Step], after_the_clean: set[str]) -> Step:
        blamed = {one: self._between[one, place] for one in earlier if (one, place) in self._between}
        explained = self._with_main[place].union(*blamed.values())
        for one, step in earlier.items():
            if one in self._parents[place] and step.paths:
                # Rebasing its parent rewrites the commits that it is built on.
                blamed[one] = {*blamed.get(one, ()), *step.paths}
            elif shared := (after_the_clean - explained) & self._readers[one].listing.entries.keys():
                blamed[one] = blamed.get(one, set()) | shared
        paths = after_the_clean.union(self._with_main[place], *blamed.values())
        target = self._readers[place].checkout.target or "main"
        same = self._twice.instead_of(place, [one for one, step in earlier.items() if not step.same_as])
        main = [target] if self._with_main[place] or not (blamed or same) else []
        over = [*main, *(self._names[one] for one in earlier if one in blamed)]
        breaks = [what_breaks(found) for one in (place, *earlier) for found in self._breaks.get((one, place), ())]
        same_as = [target if one == place else self._names[one] for one in same]
        return Step(self._names[place], over, sorted(paths or {one.path for one in same.values()}), breaks, same_as)


def _is_built_on(child: Reader, parent: Reader) -> bool:
    """It has the parent's last commit, or was started from one that the parent made."""
    ours, theirs = child.checkout, parent.checkout
    if ours.head == theirs.head:
        return bool(ours.received) and not theirs.received and bool(theirs.commits)
    made = {*theirs.commits} - {*theirs.received}
    return (parent.head or "")[:SHORT] in ours.commits or (
        not parent.listing.source and not made.isdisjoint(ours.received)
    )
