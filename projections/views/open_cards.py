"""Which of a pod's open cards and collisions a member sees, and in which order."""

from collections.abc import Iterable

from projections.folds.records import Document
from schemas.codec import convert
from schemas.domain.collisions import RANK, Intervention
from schemas.domain.kinds import PRIVATE
from schemas.domain.mutes import Mute
from schemas.http.page import OpenCard


def is_for(intervention: Intervention, member: str) -> bool:
    """The pod sees what happens between members. That the main branch moved under someone is told to them alone."""
    return intervention.kind not in PRIVATE or member in intervention.engineers


def is_muted(intervention: Intervention, member: str, mutes: list[Mute]) -> bool:
    return any(mute.scope.covers(member, intervention) for mute in mutes)


def cards_for(member: str, still_open: Iterable[Document], mutes: list[Mute]) -> list[OpenCard]:
    cards = [convert({"intervention": raised, "answers": raised["answers"]}, OpenCard) for raised in still_open]
    cards.sort(key=lambda card: (card.intervention.at, len(card.intervention.part_of), card.intervention.path))
    cards.sort(key=lambda card: card.intervention.rank, reverse=True)
    return [
        card for card in cards if is_for(card.intervention, member) and not is_muted(card.intervention, member, mutes)
    ]


def unanswered(member: str, cards: list[OpenCard]) -> list[Intervention]:
    return [card.intervention for card in cards if all(given.member != member for given in card.answers)]


def answered(member: str, cards: list[OpenCard]) -> list[Intervention]:
    return [card.intervention for card in cards if any(given.member == member for given in card.answers)]


def worst_first(collisions: Iterable[Document]) -> list[Document]:
    ordered = sorted(collisions, key=lambda one: (-RANK[one["severity"]], not one["seen_before"], one["path"]))
    return [collision | {"episode": collision["id"]} for collision in ordered]
