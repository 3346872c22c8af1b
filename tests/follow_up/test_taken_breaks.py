"""A break that is brought about by taking in the other side's work, with no main branch between them."""

import pytest

from tests.breaks.merging import SHOP, rename, use
from tests.follow_up.recorded import cards, heard
from tests.support.office import Office


@pytest.fixture
def office(origin):
    return Office(origin, SHOP)


def standing_card(office):
    (card,) = (one.shown.card for one in office.state.episodes.values() if one.is_on_a_card and not one.shelved)
    return card


@pytest.mark.parametrize(
    ("gives", "takes", "how", "is_removed_at_once"),
    [(rename, use, "merge", False), (use, rename, "rebase", True), (rename, use, "cherry-pick", False)],
)
def test_a_break_stays_until_whoever_took_the_other_side_fixes_it(office, gives, takes, how, is_removed_at_once):
    (bob,) = office.hire("bob")
    giver, taker = gives(bob.worktree("giver")).commit(), takes(bob.worktree("taker")).commit()
    office.sync()
    taker.git(how, "giver")
    if not is_removed_at_once:
        office.sync()
    bob.git("worktree", "remove", giver.root), bob.git("branch", "-D", "giver")
    office.sync()
    card = standing_card(office)
    assert "Git has merged it, and the build is broken" in card.message
    assert card.next_step == "bob's taker: you have both changes now, so bring them in line."
    taker.replace("shop/views.py", "parse_date", "parse_day")
    office.sync()
    assert (office.standing(), [one.ended for one in cards(office)], heard(office)) == ([], ["resolved_in_merge"], [])


def test_a_break_that_is_fixed_with_the_merge_was_avoided(office):
    alice, bob = office.hire("alice", "bob")
    rename(alice).commit(), use(bob).commit()
    office.sync()
    bob.git("pull", "-q", "--no-rebase", "--no-edit", alice.root, "alice")
    bob.replace("shop/views.py", "parse_date", "parse_day")
    office.sync()
    assert (office.standing(), [one.ended for one in cards(office)]) == ([], ["avoided"])
