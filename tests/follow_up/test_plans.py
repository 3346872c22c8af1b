"""Who goes first: the proposal, the plan that an answer records, and what the other side hears of it."""

import pytest

from schemas.domain.mutes import Scope
from schemas.signals import Answered, MuteAsked
from tests.follow_up.recorded import documents, heard


def plans(office, member):
    return {card.intervention.path: card.intervention.plan for card in documents(office).cards(member)}


def proposal(office):
    (plan,) = plans(office, "bob").values()
    return plan.first, plan.ground


def test_the_proposal_follows_who_has_pushed_then_committed_then_changed_less(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").line(1, "more\nand more", "b.txt")
    bob.line(10, "his")
    office.sync()
    assert proposal(office) == ("bob", "smaller")
    assert office.cards[0].next_step.endswith("bob goes first, then alice rebases, since bob has the smaller change.")
    bob.line(11, "a\nlot\nmore\nthan\nshe\nhas")
    office.sync()
    assert proposal(office) == ("bob", "smaller")
    alice.commit()
    office.sync()
    assert proposal(office) == ("alice", "committed")
    bob.commit().git("push", "-q", "origin", "bob")
    office.sync()
    assert proposal(office) == ("bob", "pushed")
    assert (len(office.cards), office.updates) == (1, [])


def test_both_see_one_plan_and_either_can_change_it(office, conflicting):
    card = office.cards[0].id
    office.when(Answered("alice", card, "accepted", first="bob", note="after lunch"))
    office.when(Answered("alice", card, "accepted", first="bob", note="after lunch"))
    assert plans(office, "alice") == plans(office, "bob")
    assert plans(office, "bob")["app.txt"].in_words == (
        'The plan, from alice: bob goes first, then alice rebases. Note: "after lunch"'
    )
    office.when(Answered("bob", card, "accepted"))
    assert plans(office, "alice")["app.txt"].by == "alice"
    office.when(Answered("bob", card, "accepted", first="alice"))
    assert plans(office, "alice")["app.txt"].in_words == "The plan, from bob: alice goes first, then bob rebases."
    assert [(one.to[0], one.message.partition("app.txt")[2]) for one in office.updates] == [
        ("bob", '. The plan: bob goes first, then alice rebases. Note: "after lunch"'),
        ("alice", ", and agrees that bob goes first, then alice rebases."),
        ("alice", ". The plan: alice goes first, then bob rebases."),
    ]


def test_handing_over_tells_the_other_side_and_lets_them_go_first(office, conflicting):
    office.when(Answered("alice", office.cards[0].id, "accepted", owner="bob", action="hand_over"))
    assert office.updates[0].message == (
        "alice accepted the card about app.txt, and hands it over to bob. The plan: bob goes first, then alice rebases."
    )


def test_a_plan_covers_the_pairs_later_cards_and_goes_with_its_authors_dismissal(office, conflicting):
    alice, bob = conflicting
    office.when(Answered("alice", office.cards[0].id, "accepted", first="bob"))
    alice.line(10, "hers", "b.txt")
    bob.line(10, "his", "b.txt")
    office.sync()
    assert {path: (plan.first, plan.by) for path, plan in plans(office, "bob").items()} == dict.fromkeys(
        ("app.txt", "b.txt"), ("bob", "alice")
    )
    office.when(Answered("alice", office.cards[0].id, "dismissed"))
    assert [plan.by for plan in plans(office, "bob").values()] == [None, None]
    assert office.updates[-1].message == "alice dismissed the card about app.txt. Git will still conflict."


@pytest.mark.parametrize("quieted_by", ["mute", "dismissal"])
def test_whoever_has_turned_a_card_down_hears_no_more_of_it(office, conflicting, quieted_by):
    alice, _ = conflicting
    card = office.cards[0].id
    mute = MuteAsked("bob", Scope("teammate", "alice"))
    office.when(mute if quieted_by == "mute" else Answered("bob", card, "dismissed"))
    office.when(Answered("alice", card, "dismissed"))
    alice.git("reset", "--hard", "origin/main")
    office.sync()
    assert [one for one in heard(office) if one[0] == "bob"] == []
