"""The collision stage: which workspaces collide now, with each other or with the main branch."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from schemas.collisions import Collision, Held, Kind, Side
from schemas.fields import MAX_SPANS, MAX_SYMBOLS
from schemas.work import Changes, FileChange, Work, spans, symbol_name
from streams.rules.claims import claims_of
from streams.rules.footprint import Footprint
from streams.rules.foresight import Clash, foresee
from streams.rules.lines import Hunks, is_borrowed


class Workspace(Struct, frozen=True, dict=True):
    id: str
    member: str
    work: Work
    is_parked: bool = False

    @cached_property
    def parked(self) -> list["Workspace"]:
        """Each piece of its parked work, as if that were checked out."""
        return [
            Workspace(self.id, self.member, Work(one.checkout, one.changes, one.main), True) for one in self.work.parked
        ]

    @cached_property
    def on_main(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.work.main.files}

    @cached_property
    def own_files(self) -> list[FileChange]:
        """The changed files that exist, apart from those that are just as someone else committed them."""
        foreign = self.work.checkout.foreign
        return [file for file in self.footprint.present.values() if not (foreign and is_borrowed(file, (), foreign))]

    @cached_property
    def claims(self) -> frozenset[str]:
        return claims_of(self.work)

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint.of(self.work)

    @cached_property
    def by_name(self) -> dict[str, list[FileChange]]:
        """The changed files by their bare name, in one case, since a screen may be misread in that."""
        found: dict[str, list[FileChange]] = {}
        for file in self.own_files:
            found.setdefault(file.path.rpartition("/")[2].casefold(), []).append(file)
        return found

    def shares_repo_with(self, other: "Workspace") -> bool:
        return not set(self.work.checkout.repo.marks).isdisjoint(other.work.checkout.repo.marks)

    def side(self, file: FileChange, hunks: Hunks) -> Side:
        checkout, lines = self.work.checkout, spans(hunks[:MAX_SPANS])
        return Side(self.member, self.id, checkout.name, checkout.branch, file.path, file.status, lines)


Borrowed = Callable[[Workspace], Collection[str]]
"""The commits in a workspace that are someone else's work."""


def _none(_: Workspace) -> Collection[str]:
    return ()


def between(first: Workspace, second: Workspace, borrowed: Borrowed = _none) -> list[Collision]:
    if not first.shares_repo_with(second):
        return []
    found = list[tuple[Collision, Held | None]]()
    for ours in (first, *first.parked):
        for theirs in (second, *second.parked):
            across = ours.work.checkout.release != theirs.work.checkout.release
            for clash in foresee(ours.footprint, theirs.footprint):
                sides = ours.side(clash.ours, clash.our_hunks), theirs.side(clash.theirs, clash.their_hunks)
                reasons = _held(ours, clash, borrowed), _held(theirs, clash.flipped(), borrowed)
                held: Held | None = "review" if "review" in reasons else reasons[0] or reasons[1]
                found.append((_collision("file", clash, ours, sides), "other_target" if across else held))
    return _worst(found)


def with_main(workspace: Workspace, borrowed: Borrowed = _none, unfetched: Changes | None = None) -> list[Collision]:
    """Only conflicts count here: the main branch touching the same file is everyday life.

    `unfetched` are changes on it that a teammate reported, from whichever base, in place of those that we know of.
    """
    found = list[tuple[Collision, Held | None]]()
    for ours in (workspace, *workspace.parked):
        if (main := unfetched or ours.work.main).files:
            for clash in foresee(ours.footprint, Footprint(main, base="" if unfetched else ours.work.checkout.base)):
                if clash.conflict:
                    sides = (ours.side(clash.ours, clash.our_hunks),)
                    found.append((_collision("main", clash, ours, sides), _held(ours, clash, borrowed)))
    return _worst(found)


def held_back(collision: Collision, why: Held | None) -> Collision:
    return replace(collision, severity="info", held=collision.held or why) if why else collision


def _held(ours: Workspace, clash: Clash, borrowed: Borrowed) -> Held | None:
    if ours.work.checkout.received and is_borrowed(clash.ours, clash.our_hunks, borrowed(ours)):
        return "review"
    return "parked" if ours.is_parked else None


def _worst(found: Iterable[tuple[Collision, Held | None]]) -> list[Collision]:
    """One for each path: what interrupts, or else what would be worst if it were not held back."""
    ordered = sorted(found, key=lambda one: (not one[1] and one[0].severity != "info", one[0].weight, not one[1]))
    worst = {collision.path: held_back(collision, held) for collision, held in ordered}
    return [worst[path] for path in sorted(worst)]


def _collision(kind: Kind, clash: Clash, workspace: Workspace, sides: tuple[Side, ...]) -> Collision:
    checkout = workspace.work.checkout
    return Collision(
        kind=kind,
        repo=checkout.repo.name,
        repo_id=checkout.repo.marks[0],
        path=clash.path,
        severity=clash.severity,
        cause=clash.cause,
        conflict=clash.conflict,
        sides=sides,
        symbols=tuple(dict.fromkeys(map(symbol_name, clash.symbols[:MAX_SYMBOLS]))),
        target=checkout.target,
    )
