"""What becomes of the card for a merge that breaks, once one side is on the main branch."""

import pytest

from tests.breaks.merging import SHOP, rename, use
from tests.follow_up.git_steps import land
from tests.follow_up.recorded import cards, heard
from tests.support.office import Office

BOTH_WAYS = pytest.mark.parametrize(("lands", "stays"), [(rename, use), (use, rename)])


@pytest.fixture
def office(origin):
    return Office(origin, SHOP)


def breaking(office, lands, stays):
    alice, bob = office.hire("alice", "bob")
    lands(alice).commit(), stays(bob).commit()
    office.sync()
    return alice, bob


def endings(office):
    return [card.ended for card in cards(office)]


def adapt(repo):
    repo.replace("shop/views.py", "parse_date", "parse_day")


@BOTH_WAYS
def test_it_stays_one_card_when_the_side_that_waits_sees_the_landing_first(office, lands, stays):
    alice, bob = breaking(office, lands, stays)
    land(alice)
    bob.git("fetch", "-q")
    for name in ("bob", "alice", "bob"):
        office.sync(name)
        assert (len(office.cards), len(office.standing()), endings(office)) == (1, 1, [None])
    assert heard(office) == [("bob", "landed")]
    theirs = "shop/dates.py" if lands is rename else "shop/views.py"
    assert office.updates[0].message.startswith(f"The change to {theirs} from alice has landed")


@BOTH_WAYS
@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_taking_in_the_main_branch_does_not_clear_it_and_adapting_does(office, lands, stays, how):
    alice, bob = breaking(office, lands, stays)
    land(alice)
    office.sync("alice")
    bob.git("pull", "-q", "--rebase" if how == "rebase" else "--no-rebase", "origin", "main")
    office.sync()
    bob.write("notes.txt", "more\n").commit()
    office.sync()
    assert (len(office.cards), len(office.standing()), endings(office)) == (1, 1, [None])
    adapt(bob)
    office.sync()
    assert (office.standing(), endings(office)) == ([], ["resolved_in_merge"])


def test_it_clears_if_the_main_branch_has_made_up_for_it_meanwhile(office):
    alice, bob = breaking(office, rename, use)
    land(alice)
    office.sync("alice")
    alice.replace("shop/dates.py", "def today", "parse_date = parse_day\n\n\ndef today").commit().git("push", "-q")
    bob.git("pull", "-q", "--rebase", "origin", "main")
    office.sync()
    assert (office.standing(), endings(office)) == ([], ["avoided"])


@pytest.mark.parametrize(("adapts", "ending"), [(True, "avoided"), (False, "resolved_in_merge")])
def test_it_is_not_avoided_if_both_land_as_they_are(office, adapts, ending):
    alice, bob = breaking(office, rename, use)
    land(alice)
    office.sync()
    if adapts:
        adapt(bob), bob.commit()
        office.sync("bob", then=1)
    land(bob)
    office.sync()
    assert endings(office) == [ending]


@BOTH_WAYS
@pytest.mark.parametrize("is_pushed", [True, False])
def test_one_members_worktrees_keep_one_card(office, lands, stays, is_pushed):
    (bob,) = office.hire("bob")
    bob.git("switch", "-q", "main")
    first, second = bob.worktree("first"), bob.worktree("second")
    lands(first).commit(), stays(second).commit()
    office.sync()
    assert "the new code in bob's " in office.cards[0].message
    bob.git("merge", "-q", "first")
    if is_pushed:
        bob.git("push", "-q")
    office.sync()
    assert (office.told(), len(office.standing()), endings(office)) == ({"bob": ["shop/views.py"]}, 1, [None])
