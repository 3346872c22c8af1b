"""Which of a pod's open cards still ask something of a member, and what their answers have planned."""

from schemas.domain.collisions import RANK, Intervention, as_cards
from schemas.domain.kinds import SEEN_IN_GIT
from schemas.http.status import CollisionStatus, PodStatus


def waiting_for_me(status: PodStatus) -> list[Intervention]:
    """Not those that are only still open: the collision has gone or eased, or the member's own side has landed."""
    by_subject: dict[object, list[CollisionStatus]] = {}
    for collision in status.collisions:
        by_subject.setdefault(_subject(collision), []).append(collision)

    def is_over(card: Intervention) -> bool:
        about = by_subject.get(_subject(card), ())
        return bool(about) and all(
            one.status == "settling"
            or RANK[one.severity] < RANK[card.severity]
            or (one.landed and one.engineers[-1] != status.member)
            for one in about
        )

    mine = (card for card in status.interventions if status.member in card.engineers and not is_over(card))
    # Memory can make a shared function as severe as a conflict, but it is never as certain.
    return sorted(mine, key=lambda card: (RANK[card.severity], card.conflict), reverse=True)


def waiting_in(status: PodStatus, workspace: str) -> list[Intervention]:
    """One for each card that concerns this one of the member's workspaces: its own part, even if another led."""
    ours = f"{status.member}/{workspace}"
    mine = (card for card in waiting_for_me(status) if card.is_meant_for(status.member))
    here = (card for card in mine if card.kind not in SEEN_IN_GIT or any(side.workspace == ours for side in card.sides))
    return [first for first, *_ in as_cards(here, status.member)]


def to_answer(status: PodStatus, workspace: str, again: bool) -> list[list[Intervention]]:
    """The cards that an answer with no id can mean: this workspace's if it has any, each led by its own part.

    With `again`, those that have been answered will do where none is waiting.
    """
    ours = f"{status.member}/{workspace}"

    def is_here(part: Intervention) -> bool:
        return any(side.workspace == ours for side in part.sides)

    waiting = as_cards(waiting_for_me(status), status.member)
    answered = as_cards(status.answered if again else (), status.member)
    for cards in (waiting, answered):
        if here := [parts for parts in cards if any(map(is_here, parts))]:
            return [sorted(parts, key=is_here, reverse=True) for parts in here]
    return waiting or answered


def plans_of(parts: list[Intervention]) -> dict[str, Intervention]:
    """Each plan that was recorded, in words, with its first part. A card among three has one for each two."""
    plans: dict[str, Intervention] = {}
    for part in parts:
        if part.plan and part.plan.by:
            plans.setdefault(part.plan.in_words, part)
    return plans


def _subject(one: CollisionStatus | Intervention) -> object:
    return one.kind, one.path, frozenset(one.engineers)
