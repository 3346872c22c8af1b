"""Collisions, and the interventions that tell people about them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from schemas.domain.kinds import KINDS, Cause, Kind
from schemas.domain.plans import Plan
from schemas.domain.work import Span, Status, Symbols
from schemas.errors import PodmateError
from schemas.fields import MAX_HUNKS, MAX_SPANS, Digest, Label, Moment, Note, Text

Severity = Literal["info", "warn", "critical"]
RANK: dict[Severity | None, int] = {None: 0, "info": 1, "warn": 2, "critical": 3}

Held = Literal["parked", "dormant", "review", "other_target", "bot"]
"""Why a collision is `info` whatever its cause."""

HELD_WORDS: dict[Held, str] = {
    "parked": "one side is parked",
    "dormant": "one side is untouched for 14 days",
    "review": "one branch only contains someone else's commits",
    "bot": "one side is a bot's branch",
    "other_target": "the two are for different long-lived branches",
}
Action = Literal["ping_teammate", "open_sync_pr", "hand_over", "rebase_on_main"]
ACTION_WORDS: dict[Action, str] = {
    "ping_teammate": "talk it through",
    "open_sync_pr": "open a sync PR",
    "hand_over": "leave it to the owner",
    "rebase_on_main": "rebase on main",
}
Answer = Literal["accepted", "dismissed"]


class Side(Struct, frozen=True):
    """One party's part in a collision. `lines` are inclusive, as numbered in that party's copy of the file.

    A screen or a task stands in for a workspace, with the name on the screen, the topic or the title as its `path`.
    `rebase` is a git command that ends the conflict when this party runs it, by leaving out commits that have landed.
    Only a pushed branch has `pushed_at`, the time of its last commit. Its `member` is that commit's author.
    """

    member: Label
    workspace: Label
    checkout: Label
    branch: Label | None
    path: Text
    status: Status | Literal["viewing", "unsaved", "researching", "declared"]
    lines: Annotated[tuple[Span, ...], Meta(max_length=MAX_HUNKS)] = ()
    rebase: Text | None = None
    pushed_at: Moment | UnsetType = UNSET

    @property
    def line(self) -> tuple[str, str | None]:
        """A workspace can have several lines of work: what is checked out, and what is parked."""
        return self.workspace, self.branch


def side_names(sides: Sequence[Side]) -> list[str]:
    """One member's two workspaces are told apart by folder, or else by branch. A pushed branch goes by its name."""
    if len({side.member for side in sides}) == len(sides) or any(side.pushed_at for side in sides):
        return [side.checkout if side.pushed_at else side.member for side in sides]
    by_folder = sides[0].checkout != sides[-1].checkout
    return [f"{side.member}'s {side.checkout if by_folder else side.branch or side.checkout}" for side in sides]


def short_names(sides: Sequence[Side]) -> list[str]:
    """For once it has been said whose they are."""
    is_one_member = len(sides) > 1 and len({side.member for side in sides}) == 1
    return [name.removeprefix(f"{sides[0].member}'s " * is_one_member) for name in side_names(sides)]


def both_names(sides: Sequence[Side]) -> str:
    """As in "alice and bob", or "alice's one and two"."""
    return f"{side_names(sides)[0]} and {short_names(sides)[-1]}"


def side_called(sides: Sequence[Side], name: str) -> Side:
    """By its member, or where that fits both, by its folder or its branch."""
    names = side_names(sides)
    known = (names, *([getattr(side, field) for side in sides] for field in ("member", "checkout", "branch")))
    for spelled in (str, str.casefold):
        for some in known:
            found = [side for side, one in zip(sides, some, strict=True) if one and spelled(one) == spelled(name)]
            if len(found) == 1:
                return found[0]
    raise PodmateError(f"Only one side of this card can go first: {' or '.join(names)}.")


def ways_to_end(sides: Sequence[Side], driver: str | None) -> list[str]:
    """What may end a conflict without anyone resolving it by hand."""
    ways = [f"The merge driver {driver} may settle it."] if driver else []
    for name, side in zip(side_names(sides), sides, strict=True):
        if side.rebase:
            ways.append(f"Some of {name}'s commits have landed already, and this leaves them out: {side.rebase}")
    return ways


class Precedent(Struct, frozen=True):
    """What the pod learned from an earlier collision in this file."""

    owner: Label
    action: Action


class Breakage(Struct, frozen=True, omit_defaults=True):
    """Why a merge will not build. The workspace `by` took the name away, unless the main branch or no one did.

    `to` is its new name or file, or what two migrations share. `also` are the other files that it breaks. `on_main`
    and `main_line` are the main branch's file and line. `merged` is set once the branch has taken that in without
    adapting, and stands for its edits then.
    """

    by: Label = ""
    to: Label = ""
    also: Annotated[tuple[Text, ...], Meta(max_length=MAX_SPANS)] = ()
    on_main: Text = ""
    main_line: int = 0
    merged: Digest = ""


class Alike(Struct, frozen=True, omit_defaults=True):
    """`why` the two sides look like the same change. It is `confirmed` by a verdict. `commit` is the main branch's."""

    why: Note
    commit: Digest = ""
    confirmed: bool = False


class Collision(Struct, frozen=True):
    """`conflict` says that git will conflict. Whoever was there first is the first side.

    `topic` and `source` say what is being researched. `score` and `reason` say how alike two texts are.
    `landed`: the first side's change is on the main branch now, so only the second has anything left to do.
    `driver` is a merge driver that may settle the conflict, which is that of git's plain merge.
    `unpushed`: the `target` that it collides with is the local main branch.
    """

    kind: Kind
    repo: Label
    repo_id: Label
    path: Text
    severity: Severity
    cause: Cause
    conflict: bool
    sides: Annotated[tuple[Side, ...], Meta(min_length=1, max_length=2)]
    symbols: Symbols = ()
    target: Label | None = None
    seen_before: Precedent | None = None
    topic: Label | None = None
    source: Label | None = None
    score: float | None = None
    reason: Note | None = None
    held: Held | None = None
    landed: bool = False
    driver: Label | None = None
    breakage: Breakage | UnsetType = UNSET
    alike: Alike | UnsetType | None = UNSET
    unpushed: bool = False

    @property
    def breaks(self) -> bool:
        """Git will merge it, and the result will not build."""
        return KINDS[self.kind].breaks

    @property
    def broken_paths(self) -> list[str]:
        """The files with the uses that break, or else both of those that add the same thing."""
        if not self.breakage:
            return []
        is_about_a_use = self.breakage.by or self.breakage.on_main
        return [self.path, *self.breakage.also] if is_about_a_use else [*dict.fromkeys(one.path for one in self.sides)]

    @property
    def weight(self) -> tuple[int, bool]:
        return RANK[self.severity], self.conflict

    @property
    def engineers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(side.member for side in self.sides))


Pair = frozenset[tuple[str, str | None]]


def pair_of(collision: "Collision | Intervention") -> Pair:
    """The same for two pieces of work, in however many files they collide."""
    return frozenset(side.line for side in collision.sides)


class Card(Struct, frozen=True):
    """The words of an intervention. They are stored in the log, so that history reads the same in every release.

    `voice` is the line to speak, if any. `to` is whom to interrupt, if not all whom it concerns. `parts` counts the
    other interventions that opened with it, and that it speaks for. `next_step` ends with the `plan` in words.
    """

    message: Text
    why: Text
    next_step: Text
    action: Action
    voice: Text | None = None
    to: tuple[Label, ...] | None = None
    parts: int = 0
    plan: Plan | None = None


class Intervention(Struct, frozen=True, kw_only=True):
    """A record of `podmate.interventions`. Delivery is at least once: drop ids that you have seen.

    It interrupts only `to`, where that is set. For a member in `part_of`, it belongs to the card that the intervention
    named there gave them. `muted` are those who had asked not to be told.
    """

    v: int = 1
    id: str
    pod: str
    at: Moment
    kind: Kind
    severity: Severity
    repo: str
    path: str
    engineers: tuple[str, ...]
    message: str
    why: str
    next_step: str
    action: Action
    cause: Cause
    conflict: bool
    symbols: tuple[str, ...]
    sides: tuple[Side, ...]
    episode: str
    replay: bool
    seen_before: Precedent | None = None
    voice: str | None = None
    to: tuple[str, ...] | None = None
    topic: str | None = None
    source: str | None = None
    repo_id: str = ""
    part_of: dict[str, str] = {}
    muted: tuple[str, ...] = ()
    parts: int = 0
    breakage: Breakage | UnsetType = UNSET
    driver: str | None = None
    plan: Plan | None = None
    alike: Alike | UnsetType | None = UNSET
    unpushed: bool = False

    @property
    def names(self) -> list[str]:
        return side_names(self.sides) if KINDS[self.kind].pairs_checkouts else list(self.engineers)

    @property
    def implied_owner(self) -> str | None:
        """Whom accepting it makes the file's owner, unless the answer names another."""
        if not KINDS[self.kind].is_shared_file:
            return None
        return self.seen_before.owner if self.seen_before else self.sides[0].member

    def interrupts(self, member: str) -> bool:
        return member in (self.engineers if self.to is None else self.to)

    def is_meant_for(self, member: str) -> bool:
        """Whether the member should hear of its card, if they have not yet and do not mute it now."""
        return self.interrupts(member) or member in self.part_of or member in self.muted

    def card_of(self, member: str) -> str:
        """The id under which this member sees it. A bystander sees it as those whom it concerns do."""
        if member in self.engineers:
            return self.part_of.get(member, self.id)
        return next(iter(self.part_of.values()), self.id)

    @property
    def rank(self) -> tuple[int, bool]:
        """Higher ranks are listed first."""
        return RANK[self.severity], self.seen_before is not None


def as_cards(interventions: Iterable[Intervention], member: str) -> list[list[Intervention]]:
    """The parts of each card that this member sees, in the given order, but with the one that interrupted first."""
    cards: dict[str, list[Intervention]] = {}
    for raised in interventions:
        parts = cards.setdefault(raised.card_of(member), [])
        parts.insert(0 if raised.card_of(member) == raised.id else len(parts), raised)
    return [*cards.values()]
