"""The sentence at the top of the page."""

from itertools import permutations

import pytest

from projections.views.risk_paths import Records, risk_paths
from projections.views.story import story
from schemas.http.presence import Uncompared
from schemas.signals import Answered
from tests.follow_up.recorded import documents
from tests.support.given import Given, edit

LINES = {"alice": 10, "bob": 10, "carol": 20}


def happened(pod):
    folded = documents(pod)
    collisions, cards = ([*folded._found(name)][::-1] for name in ("collisions", "interventions"))
    records = Records({}, {}, [], [], collisions, cards, [], {}, [], [], [], Uncompared(), [])
    return story(risk_paths(records), []).happened


@pytest.mark.parametrize("order", [*permutations(LINES)], ids="-".join)
def test_it_tells_the_worst_on_a_card_and_of_whom_that_is_true(order):
    pod = Given(*LINES)
    for name in order:
        pod.reports(name, edit(LINES[name], name, symbol="log"))
    worst = "alice and bob are both working in app.py. They changed the same lines, so git will conflict."
    assert happened(pod) == f"{worst} It also involves carol."
    pod.when(Answered("alice", next(card.id for card in pod.cards if card.interrupts("alice")), "accepted", whole=True))
    pod.later(60)
    assert happened(pod).startswith(worst)


def test_a_conflict_comes_before_a_shared_function_that_a_lesson_made_critical():
    pod = Given("alice", "bob", "carol", "dana")
    for name in ("carol", "dana"):
        pod.reports(name, edit(1, name, "known.py"))
    pod.when(Answered("carol", pod.cards[0].id, "accepted"))
    for name in ("carol", "dana"):
        pod.reports(name)
    pod.later(3_600)
    for name, line in (("carol", 10), ("dana", 20)):
        pod.reports(name, edit(line, name, "known.py", symbol="log"))
    for name in ("alice", "bob"):
        pod.reports(name, edit(1, name))
    assert [severity for *_, severity in pod.open()] == ["critical", "critical"]
    assert happened(pod).endswith("in app.py. They changed the same lines, so git will conflict.")
