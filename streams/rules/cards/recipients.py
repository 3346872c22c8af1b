"""One cause, one interruption: whom each new intervention interrupts.

Every collision that is due keeps its own intervention. For a member it is only part of an earlier card if that card is
at least as bad, and either the same workspace's change caused both, or it only adds a third party to lines that they
know to be contested.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import RANK, Card, Collision
from schemas.domain.kinds import SEEN_IN_GIT
from streams.rules.cards.earlier_cards import EarlierCards
from streams.rules.cards.plans import Plans
from streams.rules.cards.wording import card_for, card_order, with_parts, with_plan
from streams.rules.memory.precedents import quiet_for
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod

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


def is_muted(pod: Pod, member: str, collision: Collision) -> bool:
    return any(mute.member == member and mute.scope.covers(member, collision) for mute in pod.mutes.values())


def tell(decision: Decision, due: list[Due], by: str | None = None) -> None:
    """`by` is the member whose report made these due."""
    due = sorted(due, key=lambda one: card_order(one[1]))
    plans = [*_Batch(decision, by).plan(due)]
    ids = dict[str, str]()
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
        self.decision = decision
        self.pod = decision.pod
        self.by = by
        self._known = EarlierCards(decision.pod)
        self._plans = Plans(decision.pod)

    def plan(self, due: list[Due]) -> Iterator[_Planned]:
        leads: dict[tuple[str, bool], str] = {}
        for episode, collision in due:
            if quiet := quiet_for(self.pod, collision):
                _supersede(self.decision, episode)
                self.decision.emit(e.InterventionQuieted(episode.id, quiet.lesson, collision, quiet.member))
                continue
            card = with_plan(card_for(collision), self._plans.of(episode, collision))
            meant = collision.engineers if card.to is None else card.to
            muted = tuple(member for member in meant if is_muted(self.pod, member, collision))
            # With no one to tell, the episode stays untold, and fires if it outlasts a mute.
            if listening := [member for member in meant if member not in muted]:
                part_of = dict[str, str]()
                joins = dict[str, str]()
                # What is muted is gathered too, apart from the rest, for when the mute ends.
                for member in meant if collision.kind in SEEN_IN_GIT else ():
                    earlier = episode.still_told.get(member) or self._known.card_of(member, collision)
                    if earlier := earlier or self._burst(member, member in muted, episode, collision):
                        part_of[member] = earlier
                    elif (lead := leads.setdefault((member, member in muted), episode.id)) != episode.id:
                        joins[member] = lead
                to = tuple(member for member in listening if member not in part_of and member not in joins)
                yield _Planned(episode, collision, card, to, muted, part_of, joins)

    def _burst(self, member: str, mutes_it: bool, episode: Episode, collision: Collision) -> str | None:
        """A formatter takes a while, and so its files come in several reports."""
        burst = self.pod.bursts.get(member)
        if not burst or burst.by != self.by or collision.weight > burst.weight or burst.card == episode.intervention:
            return None
        raised = self.pod.interventions.get(burst.card)
        if not raised or burst.card in self.pod.ended or any(given.member == member for given in raised.outcomes):
            return None
        if mutes_it != (member in raised.muted):
            return None
        is_recent = self.decision.at - burst.at < timedelta(seconds=self.pod.settings.together_seconds)
        first = self.pod.episodes.get(raised.episode)
        if not is_recent or first is None or first.gone or first.shelved:
            return None
        return None if self._are_unrelated(first.collision, collision) else burst.card

    def _are_unrelated(self, *collisions: Collision) -> bool:
        """A member's agents work in several worktrees at once, and each makes a change of its own."""
        first, second = ({side.workspace for side in one.sides if side.member == self.by} for one in collisions)
        return bool(first and second) and first.isdisjoint(second)


def _supersede(decision: Decision, episode: Episode) -> None:
    if episode.intervention:
        decision.emit(e.InterventionEnded(episode.intervention, "superseded"))
