"""One cause, one interruption: whom each new intervention interrupts.

Every collision that is due keeps its own intervention. For a member it is only part of an earlier card if that card is
at least as bad, and either the same member's change caused both, or it only adds a third party to lines that they know
to be contested.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import RANK, SEEN_IN_GIT, Card, Collision, Side
from streams.rules.cards import card_for, with_parts
from streams.rules.collisions import between
from streams.rules.decision import Decision
from streams.rules.learning import quiet_for
from streams.rules.lines import edits_of
from streams.rules.state import Episode, Pod

Due = tuple[Episode, Collision]


class _Planned(NamedTuple):
    """`joins` names a card of this batch by its episode, since that card has no id yet."""

    episode: Episode
    collision: Collision
    card: Card
    to: tuple[str, ...]
    muted: tuple[str, ...]
    part_of: dict[str, str]
    joins: dict[str, str]


def is_due(pod: Pod, episode: Episode, collision: Collision) -> bool:
    rank = RANK[collision.severity]
    return not collision.held and rank >= RANK[pod.settings.interrupt_at] and rank > RANK[episode.told]


def tell(decision: Decision, due: list[Due], by: str | None = None) -> None:
    """`by` is the member whose report made these due."""
    # The worst leads. A conflict with the main branch is one member's alone, so it cannot lead for the others.
    due = sorted(due, key=lambda one: one[1].path)
    due.sort(key=lambda one: (one[1].weight, one[1].kind != "main"), reverse=True)
    plans, ids = [*_Batch(decision, by).plan(due)], dict[str, str]()
    parts: dict[str, list[Collision]] = {}
    for plan in plans:
        for lead in dict.fromkeys(plan.joins.values()):
            parts.setdefault(lead, []).append(plan.collision)
    for episode, collision, card, to, muted, part_of, joins in plans:
        _supersede(decision, episode)
        card = with_parts(card, collision, parts.get(episode.id, []))
        if muted or part_of or joins:
            card = replace(card, to=to, voice=card.voice if to else None)
        ids[episode.id] = decision.next_id()
        part_of = part_of | {member: ids[lead] for member, lead in joins.items()}
        decision.emit(e.InterventionRaised(ids[episode.id], episode.id, collision, card, by, part_of, muted))


class _Batch:
    def __init__(self, decision: Decision, by: str | None) -> None:
        self.decision, self.pod, self.by = decision, decision.pod, by
        self._now: dict[tuple[str, ...], dict[str, Collision]] = {}
        self._told: dict[str, dict[str, list[Episode]]] = {}

    def plan(self, due: list[Due]) -> Iterator[_Planned]:
        leads: dict[tuple[str, bool], str] = {}
        for episode, collision in due:
            if quiet := quiet_for(self.pod, collision):
                _supersede(self.decision, episode)
                self.decision.emit(e.InterventionQuieted(episode.id, quiet.lesson, collision, quiet.member))
                continue
            card = card_for(collision)
            meant = collision.engineers if card.to is None else card.to
            muted = tuple(member for member in meant if self._mutes(member, collision))
            # With no one to tell, the episode stays untold, and fires if it outlasts a mute.
            if listening := [member for member in meant if member not in muted]:
                part_of, joins = dict[str, str](), dict[str, str]()
                # What is muted is gathered too, apart from the rest, for when the mute ends.
                for member in meant if collision.kind in SEEN_IN_GIT else ():
                    if earlier := self._known(member, collision) or self._burst(
                        member, member in muted, episode, collision
                    ):
                        part_of[member] = earlier
                    elif (lead := leads.setdefault((member, member in muted), episode.id)) != episode.id:
                        joins[member] = lead
                to = tuple(member for member in listening if member not in part_of and member not in joins)
                yield _Planned(episode, collision, card, to, muted, part_of, joins)

    def _mutes(self, member: str, collision: Collision) -> bool:
        return any(mute.member == member and mute.scope.covers(member, collision) for mute in self.pod.mutes.values())

    def _burst(self, member: str, is_muted: bool, episode: Episode, collision: Collision) -> str | None:
        """A formatter takes a while, and so its files come in several reports."""
        burst = self.pod.bursts.get(member)
        if not burst or burst.by != self.by or collision.weight > burst.weight or burst.card == episode.intervention:
            return None
        raised = self.pod.interventions.get(burst.card)
        if not raised or burst.card in self.pod.ended or any(given.member == member for given in raised.outcomes):
            return None
        if is_muted != (member in raised.muted):
            return None
        is_recent = self.decision.at - burst.at < timedelta(seconds=self.pod.settings.together_seconds)
        return burst.card if is_recent and not self._is_withheld(raised.episode) else None

    def _is_withheld(self, episode_id: str) -> bool:
        episode = self.pod.episodes.get(episode_id)
        return episode is None or episode.gone or episode.shelved

    def _known(self, member: str, collision: Collision) -> str | None:
        """The card that told this member of the same lines. The main branch counts as one more party to them."""
        for side in (side for side in collision.sides if side.member == member):
            for episode in self._told_of(side.workspace).get(collision.path, ()):
                raised, earlier = self.pod.interventions[episode.intervention or ""], episode.collision
                # A card that was put away says nothing of a teammate, but its work may well be what has landed.
                counts = member not in raised.muted and (collision.kind == "main" or not earlier.held)
                is_as_bad = (RANK[episode.told], episode.told_conflict and earlier.conflict) >= collision.weight
                if counts and is_as_bad and member in raised.cards and self._meets(side, earlier):
                    return raised.cards[member]
        return self._left(member, collision) if collision.kind == "main" else None

    def _left(self, member: str, collision: Collision) -> str | None:
        """The card for a teammate's edits that went away, if they are what the main branch has now."""
        left, workspace = (
            self.pod.left.get(f"{member}/{collision.path}"),
            self.pod.workspaces[collision.sides[0].workspace],
        )
        on_main = workspace.on_main.get(collision.path)
        return left.card if left and on_main and not set(left.edits).isdisjoint(edits_of(on_main)) else None

    def _told_of(self, workspace: str) -> dict[str, list[Episode]]:
        if workspace not in self._told:
            found = self._told[workspace] = {}
            for episode in self.pod.episodes_of(workspace):
                collision = episode.collision
                if episode.intervention in self.pod.interventions and collision.kind == "file" and not episode.gone:
                    found.setdefault(collision.path, []).append(episode)
        return self._told[workspace]

    def _meets(self, side: Side, earlier: Collision) -> bool:
        """An episode's line numbers are old, so they are worked out again."""
        pair = tuple(one.workspace for one in earlier.sides)
        if pair not in self._now:
            first, second = map(self.pod.workspaces.get, pair)
            self._now[pair] = {one.path: one for one in between(first, second)} if first and second else {}
        if (now := self._now[pair].get(earlier.path)) is None or earlier.landed or now.conflict < earlier.conflict:
            return False
        known = next(one.lines for one in now.sides if one.workspace == side.workspace)
        return not (known and side.lines) or any(a <= d and c <= b for a, b in known for c, d in side.lines)


def _supersede(decision: Decision, episode: Episode) -> None:
    if episode.intervention:
        decision.emit(e.InterventionEnded(episode.intervention, "superseded"))
