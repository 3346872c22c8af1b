"""A file on one member's screen, against a teammate's unpushed changes."""

from datetime import timedelta

import pytest

from schemas import signals
from schemas.domain.screens import AGENT_RESEARCH_SECONDS, SILENCE_SECONDS, Observation
from streams.rules.screens.silence import Silence
from tests.support.given import START, Given, edit, hashed, signal


@pytest.fixture
def pod():
    given = Given("alice", "bob")
    given.reports("alice", edit(10, "hers", "api/cart.py", "Cart.total", depth=1))
    return given


def test_opening_a_file_that_a_teammate_changed_warns_the_viewer_once(pod):
    pod.sees("bob", "editing", file="cart.py", symbol="total")
    pod.sees("bob", "editing", file="cart.py", symbol="add", unsaved=True)
    (card,) = pod.cards
    assert card.message == "bob has api/cart.py open, and alice has unpushed changes in it (line 10)."
    assert (card.kind, card.severity, card.to, card.voice) == ("screen", "warn", ("bob",), None)
    assert card.why == "Both are in the function Cart.total."


def test_it_also_fires_when_the_change_comes_after_the_screen():
    pod = Given("alice", "bob")
    pod.sees("bob", "editing", file="cart.py")
    pod.reports("alice", edit(10, "hers", "api/cart.py"))
    assert [card.cause for card in pod.cards] == ["open_file"]


def test_a_repeated_observation_is_not_logged(pod):
    pod.sees("bob", "other")
    assert pod.sees("bob", "other") == []


def test_a_glance_elsewhere_does_not_rearm_it_but_a_long_absence_does(pod):
    for away in (120, 301, 0):
        pod.sees("bob", "editing", file="cart.py")
        pod.sees("bob", "other")
        pod.later(away)
    assert len(pod.cards) == 2


def test_a_screen_never_collides_with_its_own_members_work(pod):
    pod.sees("alice", "editing", file="cart.py")
    assert pod.open() == []


@pytest.mark.parametrize(
    ("path", "depth", "shown", "severity"),
    [
        ("web/cart/index.ts", 2, "index.ts", "info"),
        ("web/cart/index.ts", 2, "cart/index.ts", "warn"),
        ("web/cart/index.ts", 2, "shop/web/cart/index.ts", "warn"),
        ("web/cart/index.ts", 2, "web\\cart\\index.ts", "warn"),
        ("web/cart/index.ts", 3, "cart/index.ts", "info"),
        ("web/cart/index.ts", 2, "basket/index.ts", None),
        ("web/cart/index.ts", 1, "index.ts", "info"),
        ("web/basket.ts", 2, "basket.ts", "info"),
        ("web/basket.ts", 1, "Basket.ts", "warn"),
        ("web/basket.ts", 1, "shop/basket.ts", "warn"),
        ("README.md", 2, "README.md", "info"),
        ("README.md", 2, "docs/README.md", "info"),
        ("README.md", 2, "shop/README.md", "warn"),
        ("web/basket.ts", 1, "/", None),
    ],
)
def test_a_name_warns_only_if_it_can_be_no_other_file(path, depth, shown, severity):
    pod = Given("alice", "bob")
    pod.reports("alice", edit(1, "hers", path, depth=depth))
    pod.sees("bob", "editing", file=shown)
    assert pod.open() == ([("screen", path, severity)] if severity else [])
    assert len(pod.cards) == (severity == "warn")


def test_a_name_that_two_changed_files_share_interrupts_no_one(pod):
    pod.when(signals.Invited("carol"))
    pod.reports("carol", edit(1, "theirs", "cart.py", depth=1), repo="till")
    pod.sees("bob", "editing", file="cart.py")
    assert [severity for _, _, severity in pod.open()] == ["info", "info"]


def test_a_viewer_who_works_in_another_repository_collides_with_nothing(pod):
    pod.reports("bob", repo="till")
    pod.sees("bob", "editing", file="cart.py")
    assert pod.open() == []


def test_once_the_viewer_has_changed_the_file_only_gits_foresight_interrupts(pod):
    pod.reports("bob", edit(30, "his", "api/cart.py", depth=1))
    pod.sees("bob", "editing", file="cart.py")
    assert pod.cards == []
    pod.reports("bob", edit(10, "his", "api/cart.py", depth=1))
    assert [(card.kind, card.voice) for card in pod.cards] == [
        ("file", "alice and bob are both changing cart.py. Git will conflict.")
    ]


def test_two_screens_on_one_name_get_a_card_only_when_the_pod_asks_for_info():
    pod = Given("alice", "bob")
    pod.sees("alice", "editing", file="cart.py", unsaved=True)
    pod.sees("bob", "editing", file="api/cart.py")
    assert pod.cards == []
    pod.when(signals.Configured(interrupt_at="info"))
    assert [card.message for card in pod.cards] == ["alice and bob both have a file called cart.py open."]


def test_accepting_it_teaches_no_owner_and_dismissing_it_quiets_no_conflict(pod):
    pod.sees("bob", "editing", file="cart.py")
    assert pod.when(signals.Answered("bob", pod.cards[0].id, "accepted")) == ["outcome_recorded"]
    pod.when(signals.Answered("bob", pod.cards[0].id, "dismissed"))
    pod.sees("bob", None), pod.later(301)
    assert "intervention_quieted" in pod.sees("bob", "editing", file="cart.py")
    pod.reports("bob", edit(20, "his", "api/cart.py", "Cart.total"))
    assert [card.cause for card in pod.cards] == ["open_file", "same_function"]


def test_revoking_a_device_ends_its_screen_for_good(pod):
    pod.sees("bob", "editing", file="cart.py")
    assert "screen_ended" in pod.when(signals.Revoked(hashed("bob")))
    assert pod.sees("bob", "editing", file="cart.py") == pod.open() == []


@pytest.mark.parametrize(("origin", "lasts"), [("screen", SILENCE_SECONDS), ("agent", AGENT_RESEARCH_SECONDS)])
def test_an_observation_stays_while_it_is_repeated_and_then_expires(pod, origin, lasts):
    seen, silence = signals.Observed("bob", hashed("bob"), Observation("research", topic="Tax"), origin), Silence()
    pod.when(seen)
    silence.hear(signal(seen, 1000))
    assert silence.endings("pod", pod.state, START + timedelta(seconds=999 + lasts)) == []
    (ending,) = silence.endings("pod", pod.state, START + timedelta(seconds=1000 + lasts))
    assert pod.when(ending) == ["screen_ended"]
