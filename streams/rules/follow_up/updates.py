"""Tells a side that waits what the other has done, once for a card however many files that has."""

from collections.abc import Iterable
from typing import NamedTuple

from schemas import events as e
from schemas.domain.collisions import Collision, Side, side_names
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject
from schemas.domain.plans import Plan
from schemas.domain.updates import UpdateKind
from schemas.text import counted
from streams.rules.cards.recipients import is_muted
from streams.rules.state.decision import Decision, derived_id
from streams.rules.state.pod import Episode, Pod


class Listener(NamedTuple):
    """The side that waits on the card `lead`, and the `other` side, in the episodes that they share there."""

    lead: str
    side: Side
    other: Side
    episodes: list[Episode]

    @property
    def collision(self) -> Collision:
        return self.episodes[0].collision

    @property
    def files(self) -> str:
        return self.files_of(None)

    def files_of(self, side: Side | None) -> str:
        """In a merge that breaks, or a change made twice, each side may have a file of its own."""
        paths = [_path_of(side, episode.collision) for episode in self.episodes]
        path = paths[0] if KINDS[self.collision.kind].has_path else f'"{paths[0]}"'
        more = len({*paths}) - 1
        return f"{path} and {counted(more, 'more file')}" if more else path

    def name(self, side: Side) -> str:
        sides = self.collision.sides
        is_a_checkout = side in sides and KINDS[self.collision.kind].pairs_checkouts
        return side_names(sides)[sides.index(side)] if is_a_checkout else side.member


class Words(NamedTuple):
    """With `takes_id`, the card's id follows the command."""

    message: str
    command: str | None = None
    takes_id: bool = False


def listeners(pod: Pod, waiting: Iterable[tuple[Episode, Side]], dismissers_too: bool = False) -> list[Listener]:
    """Of these sides, those whose member was given the card and has not muted it."""
    found: dict[tuple[str, str, str], Listener] = {}
    for episode, side in waiting:
        collision = episode.collision
        raised = pod.interventions.get(card_on(episode))
        if not raised or side.member not in raised.cards or side.pushed_at or is_muted(pod, side.member, collision):
            continue
        dismissed = any((one.member, one.answer) == (side.member, "dismissed") for one in raised.outcomes)
        if dismissers_too or not dismissed:
            lead = raised.cards[side.member]
            other = other_side(collision, side)
            listener = found.setdefault((lead, side.workspace, other.workspace), Listener(lead, side, other, []))
            listener.episodes.insert(0 if card_on(episode) == lead else len(listener.episodes), episode)
    return [*found.values()]


def _path_of(side: Side | None, collision: Collision) -> str:
    is_apart = collision.breaks or KINDS[collision.kind].is_duplicate
    own = (one.path for one in collision.sides if side and one.workspace == side.workspace and is_apart)
    return next(own, collision.path)


def card_on(episode: Episode) -> str:
    """Its own intervention, or else the last that was carried to it."""
    return episode.intervention or next(reversed(episode.course.cards), "")


def other_side(collision: Collision, side: Side) -> Side:
    return collision.sides[-1] if collision.sides[0] == side else collision.sides[0]


def send(
    decision: Decision,
    listener: Listener,
    update: UpdateKind,
    words: Words,
    gist: object = "",
    final: bool = False,
    plan: Plan | None = None,
) -> None:
    """Nothing is sent if the last such update on this card had the same `gist`."""
    lead = decision.pod.interventions.get(listener.lead)
    side, other = listener.side, listener.other
    is_own_answer = update == "answered" and side.member == other.member
    # A branch may have moved to another checkout of its member's by the time that it lands.
    about = derived_id(update, side.member, other.member, side.member == other.member and side.branch)
    if lead is None or lead.heard.get(about) == derived_id(gist):
        return
    decision.emit(
        e.UpdateSent(
            update,
            card_on(listener.episodes[0]),
            listener.lead,
            decision.next_id(),
            Subject.of(listener.collision),
            listener.episodes[0].told or listener.collision.severity,
            to=side.member,
            by=other.member,
            about=about,
            message=words.message,
            command=words.command,
            takes_id=words.takes_id,
            workspaces=(side.workspace, other.workspace) if is_own_answer else (side.workspace,),
            final=final,
            plan=plan,
            gist=derived_id(gist),
        )
    )
