"""The plan on a card: the one that its two sides have, or else a proposal from the facts.

Whoever is nearer to landing goes first: pushed before committed, and committed before neither. Between equals, the
smaller change goes first, since it is the sooner reviewed.
"""

from collections.abc import Collection

from schemas.domain.collisions import Collision, Pair, Side, pair_of, side_names
from schemas.domain.kinds import KINDS
from schemas.domain.plans import Ground, Plan
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.local_main import landed_side
from streams.rules.state.pod import Episode, Pod


def takes_a_plan(collision: Collision) -> bool:
    is_merged = collision.breakage and collision.breakage.merged
    return KINDS[collision.kind].pairs_checkouts and not (collision.landed or is_merged)


def plan_with(collision: Collision, first: Side, ground: Ground | None = None) -> Plan:
    names = side_names(collision.sides)
    place = collision.sides.index(first)
    return Plan(names[place], names[1 - place], first.workspace, ground)


class Plans:
    """For one batch of cards, during which no work changes."""

    def __init__(self, pod: Pod) -> None:
        self._pod = pod
        self._known: dict[Pair, Plan | None] = {}

    def of(self, episode: Episode, collision: Collision) -> Plan | None:
        if not takes_a_plan(collision):
            return None
        if landed_side(self._pod, collision):
            # Who goes first is settled, but not which of two like changes to keep.
            return episode.course.plan if episode.course.plan and episode.course.plan.keep else None
        if episode.course.plan:
            return episode.course.plan
        if (pair := pair_of(collision)) not in self._known:
            others = self._pod.episodes_of(collision.sides[0].workspace)
            theirs = [one for one in others if one.course.cards and pair_of(one.collision) == pair]
            agreed = next((one.course.plan for one in theirs if one.course.plan), None)
            shown = next((one.shown.card.plan for one in theirs if one.shown and one.is_on_a_card), None)
            self._known[pair] = agreed or self._proposal(collision, shown)
        plan = self._known[pair]
        # Who rebases is beside the point of a card that only asks whether both are needed.
        if plan and not plan.by and KINDS[collision.kind].is_duplicate:
            beside = (one.collision for one in self._pod.episodes_of(collision.sides[0].workspace) if not one.gone)
            return plan if any(one.conflict and pair_of(one) == pair for one in beside) else None
        return plan

    def _proposal(self, collision: Collision, shown: Plan | None) -> Plan | None:
        first, second = (self._pod.workspaces.get(side.workspace) for side in collision.sides)
        if not (first and second):
            return None
        shared = first.footprint.present.keys() & second.footprint.present.keys()
        ours, theirs = (
            _progress(one, shared or [side.path]) for one, side in zip((first, second), collision.sides, strict=True)
        )
        if ours != theirs:
            ground: Ground = "pushed" if max(ours, theirs) == 2 else "committed"
            return plan_with(collision, collision.sides[theirs > ours], ground)
        # Sizes change with every save, and a proposal that did too could not be agreed to.
        kept = [side for side in collision.sides if shown and side.workspace == shown.workspace]
        if kept and shown and shown.ground in ("smaller", "earlier"):
            return plan_with(collision, kept[0], shown.ground)
        ours, theirs = _size(first), _size(second)
        return plan_with(collision, collision.sides[theirs < ours], "earlier" if ours == theirs else "smaller")


def _progress(workspace: Workspace, paths: Collection[str]) -> int:
    """2 if its changes to these files are pushed, and 1 if they are committed."""
    checkout = workspace.work.checkout
    if checkout.pushed:
        return 2
    files = [file for file in workspace.work.changes.files if file.path in paths]
    return (1 + checkout.on_remote) if files and all(file.commit for file in files) else 0


def _size(workspace: Workspace) -> int:
    """In lines. A file that has none to count is one."""
    return sum(
        max(sum(hunk.end - hunk.start + hunk.new_end - hunk.new_start for hunk in file.hunks), 1)
        for file in workspace.work.changes.files
        if file.status != "undone"
    )
