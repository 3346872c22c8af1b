"""From two saves to the card, its plan and its verdict, through real sidecars and the real rules."""

import pytest

from schemas import events as e
from schemas import signals
from schemas.codec import decode
from schemas.domain.tasks import TaskText
from streams.rules.compaction import compacted
from streams.rules.state.evolve import evolve
from streams.rules.state.pod import Pod
from streams.rules.without_member import Without
from tests.duplicates.changes import CART, RETRY, fix, fix_earlier, fix_otherwise, retry
from tests.support.given import hashed

ONCE = {"alice": ["shop/cart.py"], "bob": ["shop/cart.py"]}


def duplicates(office):
    found = (one.collision for one in office.state.episodes.values() if not one.gone)
    return [(one.kind, one.severity) for one in found if one.cause == "same_change"]


def words(office):
    """What the card that interrupted bob says now."""
    (card,) = (one for one in office.cards if one.interrupts("bob"))
    return office.state.episodes[card.episode].shown.card


def start(office, name, title, how="start"):
    request = hashed((name, title, office.position))
    office.when(signals.TaskOpened(request, name, how, TaskText(title), workspace=hashed(office.repos[name].root)))
    office.when(signals.TaskScored(request, None))
    return next(one.answer for one in decode(office.log[-1], e.Record).events if isinstance(one, e.RequestAnswered))


@pytest.fixture
def both(office):
    alice, bob = office.hire("alice", "bob")
    fix(alice), fix_otherwise(bob)
    office.sync()
    return alice, bob


def test_a_conflicts_card_says_so_and_why_and_stops_saying_so(office, both):
    assert office.told() == ONCE
    assert words(office).message.endswith(
        "They look like the same change: they edit mostly the same places, and add or remove some of the same words. "
        "Compare them with `podmate diff` before anyone rebases."
    )
    both[1].write("shop/cart.py", CART.replace("coupon.discount", "rebate(member)"))
    office.sync("bob")
    assert (office.told(), duplicates(office)) == (ONCE, [])
    assert "same change" not in words(office).message


def test_a_card_that_is_open_comes_to_say_so_without_interrupting_again(office):
    alice, bob = office.hire("alice", "bob")
    fix(alice), bob.replace("shop/cart.py", "coupon.discount", "rebate(member)")
    office.sync()
    fix_otherwise(bob.write("shop/cart.py", CART))
    office.sync("bob")
    assert (office.told(), duplicates(office)) == (ONCE, [("duplicate", "warn")])
    assert "look like the same change" in words(office).message


def test_alone_it_interrupts_only_when_striking_and_then_once_though_it_wavers(office):
    alice, bob = office.hire("alice", "bob")
    other = "\n".join(f"{word} = None" for word in ("jitter", "ceiling", "logger", "metrics", "clock", "budget"))
    alice.write("shop/mail.py", RETRY), bob.write("shop/post.py", RETRY + other)
    office.sync()
    assert (office.told(), duplicates(office)) == ({}, [("duplicate", "info")])
    alice.git("checkout", "-q", ".")
    for text in (RETRY, RETRY + other, RETRY):
        retry(alice, "shop/retry.py"), bob.write("shop/post.py", text)
        office.sync()
    assert office.told() == {"alice": ["shop/post.py"], "bob": ["shop/post.py"]}
    assert office.cards[0].message.startswith("The work of alice and of bob in shop/retry.py and shop/post.py looks")


def test_keeping_one_is_a_plan_that_the_other_hears_of(office, both):
    office.when(signals.Answered("bob", office.cards[0].id, "accepted", whole=True, first="alice", keep=True))
    (update,) = office.updates
    assert update.to == ("alice",) and "the change from alice is kept, and that from bob is dropped" in update.message
    assert "They are the same change" in words(office).message
    both[0].commit("Coupons").git("push", "-q", "origin", "HEAD:main")
    office.sync("alice")
    assert office.updates[-1].message.endswith("The plan is that bob drops the same change.")


def test_distinct_is_remembered_until_the_work_is_over(office, both):
    alice, bob = both
    office.when(signals.Answered("bob", office.cards[0].id, "accepted", verdict="distinct"))
    assert duplicates(office) == [] and "same change" not in words(office).message
    fix_earlier(bob).commit("More")
    office.sync(then=86_400)
    assert duplicates(office) == []

    records = [decode(value, e.Record) for value in office.log]
    folded = Pod()
    for record in compacted(records, office.state)[0]:
        for event in record.events:
            evolve(folded, event, record.at)
    assert (folded.judged, folded.workspaces) == (office.state.judged, office.state.workspaces)
    kept = Without("alice").events(event for record in records for event in record.events)
    assert not any(isinstance(event, e.PairJudged) for event in kept)

    alice.git("checkout", "-q", "."), bob.git("reset", "-q", "--hard", "origin/main")
    office.sync()
    fix(alice), fix_otherwise(bob)
    office.sync()
    assert duplicates(office) == [("duplicate", "warn")]


def test_a_verdict_on_their_tasks_applies_to_their_work_and_outlasts_them(office):
    alice, bob = office.hire("alice", "bob")
    office.sync()
    start(office, "alice", "Ignore expired coupons in the cart total")
    held = start(office, "bob", "Ignore expired coupons in the cart total").task
    office.when(signals.TaskJudged("a1", "bob", held.id, "distinct", "Mine is for gift cards."))
    fix(alice), fix_otherwise(bob)
    office.sync()
    assert duplicates(office) == []
    office.when(signals.TaskEnded("a2", "bob", held.id, "done"))
    bob.commit("Coupons"), office.sync()
    assert duplicates(office) == []


def test_the_work_is_evidence_for_and_against_two_tasks_and_their_card_says_so(office):
    alice, bob = office.hire("alice", "bob")
    office.sync()
    start(office, "alice", "Retry failed payment requests with backoff")
    title = "Payment gateway requests should retry"
    (before,) = start(office, "bob", title, "check").matches
    retry(alice, "shop/retry.py")
    bob.write("shop/labels.py", "street house postcode country region parcel weight height width depth label = 1\n")
    office.sync()
    (against,) = start(office, "bob", title, "check").matches
    retry(bob.remove("shop/labels.py"), "shop/net.py")
    office.sync()
    (towards,) = start(office, "bob", title, "check").matches
    assert against.score < before.score < towards.score and towards.escalated
    assert "their changes look like the same change" in towards.reason.lower()
    start(office, "bob", title)
    assert office.cards[-1].kind == "task" and "They look like the same change" in office.cards[-1].message


def test_that_main_has_it_is_told_once_to_one_member(office):
    (bob,) = office.hire("bob")
    fix(office.origin.seed), office.origin.land("Ignore expired coupons")
    fix_otherwise(bob).git("fetch", "-q")
    office.sync()
    assert (office.told(), duplicates(office)) == ({"bob": ["shop/cart.py"]}, [("main_duplicate", "warn")])
    commit = office.origin.seed.git("rev-parse", "HEAD")[:12]
    assert f"origin/main seems to have the same change, as commit {commit}" in words(office).message
    office.when(signals.Answered("bob", office.cards[0].id, "dismissed", verdict="distinct"))
    assert duplicates(office) == []


def test_when_one_side_lands_the_other_is_not_interrupted_again(office, both):
    alice, bob = both
    alice.commit("Coupons").git("push", "-q", "origin", "HEAD:main")
    office.sync("alice")
    bob.git("fetch", "-q")
    office.sync()
    assert (office.told(), duplicates(office)) == (ONCE, [("main_duplicate", "warn")])
    assert "seems to have the same change" in words(office).message


def test_a_save_logs_only_the_bits_that_changed(office):
    (bob,) = office.hire("bob")
    retry(bob, "shop/retry.py"), office.sync()
    retry(bob, "shop/retry.py", "retry_with_backoff_jitter"), office.sync(then=0)
    (event,) = decode(office.log[-1], e.Record).events
    assert (event.sketch, len(event.flips)) == (None, 4)
    assert [one.work.sketch for one in office.state.workspaces.values()] == [bob.work().sketch]
