"""A pod's history as if one member had never been in it. Pure.

What they did goes, and so does every collision that they were in, with its cards, answers and lessons. What remains is
not decided again, but no longer names them. Text that teammates typed themselves is left as it is.
"""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from schemas import events as e
from schemas import signals as s
from schemas.domain.collisions import Collision
from schemas.domain.screens import Lead
from schemas.domain.tasks import Task, TaskAnswer
from streams.rules.cards.wording import card_for, with_plan

WithMatches = TypeVar("WithMatches", Task, TaskAnswer)

_IDS = ("episode", "intervention", "lesson", "mute", "request", "device")
_SPANNING = e.OwnerLearned | e.LessonEnded | e.CardCarried | e.CardEnded | e.UpdateSent
"""A lesson may name them as owner and come from the card of two others, and a card may go on in another's episode."""


class Without:
    """Give it a pod's events in order: it learns from them which ids are the member's."""

    def __init__(self, member: str, devices: Iterable[str] = ()) -> None:
        self.member = member
        self._theirs = set(devices)

    def events(self, events: Iterable[e.Event]) -> tuple[e.Event, ...]:
        kept = []
        for event in events:
            if self._is_theirs(event):
                names = ("lesson",) if isinstance(event, _SPANNING) else _IDS
                self._theirs.update(filter(None, (getattr(event, name, None) for name in names)))
            else:
                kept.append(self._cleaned(event))
        return tuple(kept)

    def signal(self, body: s.Body) -> s.Body | None:
        match body:
            case s.Replayed():
                return replace(body, events=self.events(body.events))
            case s.Revoked() if body.device in self._theirs:
                return None
            case s.MuteAsked() if body.scope.kind == "teammate" and body.scope.value == self.member:
                return None
            case s.ResearchScored():
                return None if self._owns(body.screen) else replace(body, leads=self._leads(body.leads))
            case s.Answered() if self.member != body.member:
                owner, first = (None if name == self.member else name for name in (body.owner, body.first))
                return replace(body, owner=owner, first=first, keep=body.keep and bool(first))
            case s.DiffGiven() if body.reader == self.member:
                return None
        return None if getattr(body, "member", None) == self.member else body

    def _is_theirs(self, event: e.Event) -> bool:
        about = getattr(event, "collision", None) or getattr(event, "subject", None)
        if about and self.member in about.engineers:
            return True
        if any(getattr(event, name, None) in self._theirs for name in _IDS):
            return True
        match event:
            case e.LessonEnded():
                return False
            case e.OwnerLearned():
                return event.owner == self.member
            case e.PairJudged():
                return any(self._owns(workspace) for workspace, _ in event.judged.lines)
            case e.TaskChanged():
                return event.task.member == self.member
            case e.ScreenEnded() | e.ResearchMatched():
                return self._owns(event.screen)
            case e.MuteSet() if event.scope.kind == "teammate" and event.scope.value == self.member:
                return True
            case e.RequestAnswered() if event.answer.task:
                return event.answer.task.member == self.member
        return getattr(event, "member", None) == self.member

    def _cleaned(self, event: e.Event) -> e.Event:
        if isinstance(event, e.EpisodeOpened | e.CollisionChanged | e.CollisionLanded | e.InterventionQuieted):
            return replace(event, collision=self._collision(event.collision))
        match event:
            case e.InterventionRaised() if self.member in event.card.message or event.by == self.member:
                collision = self._collision(event.collision)
                anew = with_plan(card_for(collision), event.card.plan)
                card = replace(anew, to=event.card.to, voice=anew.voice if event.card.voice else None)
                return replace(event, collision=collision, card=card, by=None if event.by == self.member else event.by)
            case e.InterventionRaised():
                return replace(event, collision=self._collision(event.collision))
            case e.InterventionRevised() if event.collision and event.card and self.member in event.card.message:
                collision = self._collision(event.collision)
                anew = with_plan(card_for(collision), event.card.plan)
                return replace(event, collision=collision, card=replace(anew, to=event.card.to))
            case e.OutcomeRecorded() if event.owner == self.member:
                return replace(event, owner=None)
            case e.LessonEnded() if event.member == self.member:
                return replace(event, member=None)
            case e.ResearchMatched():
                return replace(event, leads=self._leads(event.leads))
            case e.TaskChanged():
                return replace(event, task=self._matches(event.task))
            case e.RequestAnswered():
                answer = self._matches(event.answer)
                task = answer.task and self._matches(answer.task)
                message = answer.message
                return replace(
                    event, answer=replace(answer, task=task, message="" if self.member in message else message)
                )
            case e.RequestRefused() if self.member in event.message:
                return replace(event, message="")
        return event

    def _collision(self, collision: Collision) -> Collision:
        known = collision.seen_before
        return replace(collision, seen_before=None) if known and known.owner == self.member else collision

    def _matches(self, holder: WithMatches) -> WithMatches:
        return replace(holder, matches=tuple(match for match in holder.matches if match.member != self.member))

    def _leads(self, leads: Iterable[Lead]) -> tuple[Lead, ...]:
        return tuple(lead for lead in leads if not self._owns(lead.party))

    def _owns(self, party: str) -> bool:
        return party.startswith(f"{self.member}/")
