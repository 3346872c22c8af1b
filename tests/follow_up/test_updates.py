"""What the side that waits hears, in real checkouts."""

import pytest

from tests.follow_up.git_steps import finish, land, meet, settle
from tests.follow_up.recorded import cards, ended, heard


@pytest.mark.parametrize("landing", ["merge", "forward", "squash"])
def test_whoever_waits_hears_once_that_the_other_side_has_landed(office, conflicting, landing):
    alice, bob = conflicting
    land(alice, landing)
    office.sync("alice")
    bob.git("fetch")
    office.sync()
    (update,) = office.updates
    assert (update.update, update.to, update.id) == ("landed", ("bob",), office.cards[0].id)
    assert update.command == "git fetch && git rebase --autostash origin/main"
    assert ended(office) == [("app.txt", None)]


def test_an_undo_that_is_taken_back_tells_no_one(office, conflicting):
    _, bob = conflicting
    bob.git("checkout", "origin/main", "app.txt")
    office.sync(then=1)
    bob.git("checkout", "HEAD", "app.txt")
    office.sync()
    assert (ended(office), heard(office)) == ([("app.txt", None)], [])


def test_a_card_of_many_files_is_one_update_and_one_line(office):
    alice, bob = office.hire("alice", "bob")
    for repo in (alice, bob):
        for path in ("app.txt", "b.txt", "c.txt"):
            repo.line(10, repo.root.name, path)
        repo.commit()
    office.sync()
    land(alice)
    office.sync()
    assert [one.message.partition(" has")[0] for one in office.updates] == [
        "The change to app.txt and 2 more files from alice"
    ]
    assert [(card.paths, card.ended) for card in cards(office)] == [(("app.txt", "b.txt", "c.txt"), None)]


def test_a_second_landing_in_a_file_that_already_conflicts_with_main_is_not_called_safe(office, conflicting):
    alice, bob = conflicting
    bob.line(30, "his too").commit()
    office.origin.seed.line(30, "a third change")
    office.origin.land()
    bob.git("fetch")
    office.sync()
    land(alice)
    office.sync()
    assert [one.message.partition(". ")[2] for one in office.updates] == [
        "bob can rebase now, and git will stop on the conflict."
    ]
    assert ended(office) == [("app.txt", None)] * 2
    meet(bob, "merge")
    settle(bob)
    finish(bob, "merge")
    office.sync()
    assert ended(office) == [("app.txt", "resolved_in_merge")] * 2


def test_with_three_in_a_file_no_one_hears_that_all_is_clear_while_it_is_not(office):
    alice, bob, carol = office.hire("alice", "bob", "carol")
    for repo in (alice, bob, carol):
        repo.line(10, repo.root.name).commit()
    office.sync()
    land(carol)
    office.sync()
    meet(alice, "rebase")
    finish(alice, "rebase")
    bob.git("fetch")
    office.sync()
    assert sorted(heard(office)) == [("alice", "landed"), ("bob", "landed")]
    assert "avoided" not in {ending for _, ending in ended(office)}


def test_one_of_three_who_withdraws_leaves_the_others_in_conflict(office):
    alice, bob, carol = office.hire("alice", "bob", "carol")
    for repo in (alice, bob, carol):
        repo.line(10, repo.root.name).commit()
    office.sync()
    carol.git("reset", "--hard", "origin/main")
    office.sync()
    assert sorted(one.message.partition(", ")[2] for one in office.updates) == [
        f"but {name} still conflicts with other work there." for name in ("alice", "bob")
    ]


def test_a_merge_into_an_unpushed_main_has_not_landed_for_a_teammate(office):
    alice, bob = office.hire("alice", "bob")
    alice.git("switch", "-q", "main")
    alice.worktree("side").line(10, "hers").commit()
    bob.line(10, "his").commit()
    office.sync()
    alice.git("merge", "-q", "side")
    office.sync()
    assert heard(office) == []
    alice.git("push", "-q")
    office.sync()
    assert heard(office) == [("bob", "landed")]


def test_my_other_worktree_can_rebase_on_an_unpushed_main(office):
    (bob,) = office.hire("bob")
    bob.git("switch", "-q", "main")
    for name in ("one", "two"):
        bob.worktree(name).line(10, name).commit()
    office.sync()
    bob.git("merge", "-q", "one")
    office.sync()
    bob.git("push", "-q")
    office.sync()
    (update,) = office.updates
    assert "has landed on main, which is not pushed yet" in update.message
    assert update.command == "git rebase --autostash main"


def test_uncommitted_work_is_committed_before_its_rebase(office, overtaken):
    assert [one.command for one in office.updates] == [
        "git commit -a && git fetch && git rebase --autostash origin/main"
    ]
