"""What an office's log says of its cards, of missed conflicts and of updates."""

from projections.views import report
from projections.views.in_memory import InMemory
from schemas.codec import decode
from schemas.events import Record
from tests.support.given import START


def documents(office):
    folded = InMemory()
    for offset, value in enumerate(office.log):
        folded.apply(offset, decode(value, Record))
    return folded


def cards(office, member="bob"):
    return report.reported_cards(member, documents(office).since("interventions", START)[::-1])[0]


def ended(office, member="bob"):
    return [(card.path, card.ended) for card in cards(office, member)]


def missed(office):
    return [(one["path"], one["operation"]) for one in documents(office).since("missed", START)]


def heard(office):
    return [(one.to[0], one.update) for one in office.updates]


def endings(office):
    return [card.ended for card in cards(office)]


def shown(office):
    (card,) = (one.shown.card for one in office.state.episodes.values() if one.is_on_a_card)
    return card
