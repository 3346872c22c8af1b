"""Conflicts that no card foretold, in real checkouts."""

import pytest

from tests.follow_up.git_steps import finish, land, meet, settle
from tests.follow_up.recorded import ended, missed


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("is_seen", [True, False])
def test_a_conflict_that_no_card_foretold_is_missed_once(office, how, is_seen):
    (bob,) = office.hire("bob")
    bob.line(10, "his").commit()
    office.sync()
    office.origin.seed.line(10, "theirs")
    office.origin.land()
    meet(bob, how)
    if is_seen:
        office.sync()
    finish(bob, how)
    office.sync()
    land(bob)
    office.sync()
    assert missed(office) == [("app.txt", how)]


def test_what_is_not_a_meeting_of_two_pieces_of_work_is_not_missed(office):
    (bob,) = office.hire("bob")
    bob.line(10, "one").commit("one").replace("app.txt", "one", "two").commit("two")
    office.sync()
    bob.git("rebase", "-i", "HEAD~2", env={"GIT_SEQUENCE_EDITOR": "sed -i 1d"}, check=False)
    office.sync()
    finish(bob, "rebase")
    office.origin.seed.line(30, "theirs")
    office.origin.land()
    bob.git("pull", "-q", "--rebase", "origin", "main")
    office.sync()
    assert missed(office) == []


def test_conflicts_from_before_podmate_and_in_private_files_are_not_reported(office):
    (bob,) = office.hire("bob")
    for line, path in ((10, "app.txt"), (20, "b.txt")):
        bob.line(line, "his", path).commit()
        office.origin.seed.line(line, "theirs", path)
        office.origin.land()
        meet(bob, "merge")
        settle(bob, path=path)
        bob.git("merge", "--continue")
        office.personal("bob").here.parent.mkdir(parents=True, exist_ok=True)
        office.personal("bob").here.write_text("b.txt\n")
        office.sync()
    assert missed(office) == []
    assert not any(b"b.txt" in value for value in office.log)


def test_a_later_conflict_with_a_stranger_is_missed_and_leaves_an_old_card_as_it_ended(office, conflicting):
    alice, bob = conflicting
    alice.git("reset", "--hard", "origin/main")
    office.sync()
    office.origin.seed.line(10, "a stranger's")
    office.origin.land()
    meet(bob, "merge")
    finish(bob, "merge")
    office.sync()
    assert (ended(office), missed(office)) == ([("app.txt", "abandoned")], [("app.txt", "merge")])
