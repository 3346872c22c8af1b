"""How cards end, in real checkouts that do what people do."""

from datetime import UTC, timedelta

import pytest

from projections.views import report
from schemas.signals import Answered
from tests.follow_up.git_steps import finish, land, meet, settle
from tests.follow_up.recorded import cards, documents, ended, heard, missed
from tests.support.given import START
from tests.support.office import Office


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("is_seen", [True, False], ids=["seen while stopped", "seen only afterwards"])
def test_a_conflict_that_git_stopped_on_is_resolved_in_a_merge(office, conflicting, how, is_seen):
    alice, bob = conflicting
    land(alice)
    office.sync()
    meet(bob, how)
    if is_seen:
        office.sync()
        assert ended(office) == [("app.txt", None)]
    finish(bob, how)
    office.sync(then=0)
    assert (ended(office), missed(office)) == ([("app.txt", "resolved_in_merge")], [])
    office.sync()
    assert (ended(office), heard(office)) == ([("app.txt", "resolved_in_merge")], [("bob", "landed")])


def test_a_conflict_that_a_strategy_option_settled_was_not_avoided(office, conflicting):
    alice, bob = conflicting
    land(alice)
    bob.git("pull", "-q", "--rebase", "-Xtheirs", "origin", "main")
    office.sync()
    assert ended(office) == [("app.txt", "resolved_in_merge")]


def test_a_stash_that_conflicts_when_it_comes_back_is_resolved_in_a_merge(office, overtaken):
    bob = overtaken
    bob.git("pull", "-q", "--rebase", "--autostash", "origin", "main", check=False)
    office.sync("bob", then=0)
    settle(bob)
    bob.git("stash", "drop")
    office.sync()
    assert (ended(office), missed(office)) == ([("app.txt", "resolved_in_merge")], [])


@pytest.mark.parametrize("squashed", [False, True])
def test_a_conflict_that_a_maintainer_resolved_elsewhere_is_found(office, conflicting, squashed):
    alice, bob = conflicting
    land(alice)
    office.sync()
    seed = office.origin.seed
    seed.git("pull", "-q")
    seed.git("pull", "--no-rebase", *["--squash"] * squashed, bob.root, "bob", check=False)
    settle(seed)
    seed.git("commit", *(["-C", "FETCH_HEAD"] if squashed else ["--no-edit"]))
    seed.git("push", "-q", "origin", "HEAD")
    bob.git("switch", "-q", "main")
    bob.git("pull", "-q")
    bob.git("branch", "-D", "bob")
    office.sync()
    assert (ended(office), missed(office)) == ([("app.txt", "resolved_in_merge")], [])


def test_a_merge_that_was_given_up_resolves_nothing(office, conflicting):
    alice, bob = conflicting
    land(alice)
    office.sync()
    meet(bob, "merge")
    office.sync(then=0)
    bob.git("merge", "--abort")
    bob.replace("app.txt", "his", "line 10").line(30, "his").commit()
    office.sync()
    assert ended(office) == [("app.txt", "avoided")]


def test_a_merge_that_is_undone_opens_its_card_again(office, conflicting):
    alice, bob = conflicting
    land(alice)
    office.sync()
    meet(bob, "merge")
    finish(bob, "merge")
    office.sync(then=0)
    bob.git("reset", "--hard", "HEAD^")
    office.sync()
    assert ended(office) == [("app.txt", None)]


def test_an_edit_that_moves_away_avoids_the_conflict(office, conflicting):
    _, bob = conflicting
    bob.replace("app.txt", "his", "line 10").line(30, "his").commit()
    office.sync(then=0)
    assert (ended(office), heard(office)) == ([("app.txt", None)], [])
    office.later(60)
    assert (ended(office), heard(office)) == ([("app.txt", "avoided")], [("alice", "cleared")])
    assert office.updates[0].message == "bob has reworked app.txt, so alice need not wait."


@pytest.mark.parametrize("seen_between", [True, False])
def test_work_that_was_reworked_and_then_landed_cleanly_avoided_it(office, conflicting, seen_between):
    alice, bob = conflicting
    land(alice)
    office.sync()
    bob.replace("app.txt", "his", "line 10").line(30, "his").commit()
    if seen_between:
        office.sync(then=0)
    land(bob)
    office.sync()
    assert ended(office) == [("app.txt", "avoided")]
    assert cards(office)[0].warned_seconds == 60


@pytest.mark.parametrize("goes_on", [True, False])
def test_giving_up_one_edit_avoids_it_and_giving_up_the_whole_work_abandons_it(office, conflicting, goes_on):
    _, bob = conflicting
    bob.git("switch", "-q", "main")
    bob.git("branch", "-D", "bob")
    if goes_on:
        bob.branch("bob").line(1, "other", "b.txt")
    office.sync()
    assert ended(office) == [("app.txt", "avoided" if goes_on else "abandoned")]
    assert [one.message for one in office.updates] == [
        "bob has withdrawn the change to app.txt, so alice need not wait."
    ]


def test_work_whose_reports_stop_for_good_is_abandoned_and_not_called_withdrawn(office, conflicting):
    for _ in range(8):
        office.later(86_400)
        office.sync("alice")
    assert ended(office, "alice") == [("app.txt", "abandoned")]
    assert "bob no longer reports" in office.updates[0].message


def test_a_branch_that_was_deleted_before_its_merge_was_fetched_has_landed_after_all(office, conflicting):
    alice, bob = conflicting
    alice.git("push", "-q", "origin", "alice")
    alice.git("switch", "-q", "main")
    alice.git("branch", "-D", "alice")
    office.sync()
    office.origin.seed.git("pull", "-q", "origin", "alice")
    office.origin.seed.git("push", "-q", "origin", "HEAD")
    bob.git("fetch")
    office.sync("bob")
    assert (ended(office), heard(office)) == ([("app.txt", None)], [("bob", "cleared"), ("bob", "landed")])
    meet(bob, "rebase")
    finish(bob, "rebase")
    office.sync("bob")
    assert (ended(office), missed(office)) == ([("app.txt", "resolved_in_merge")], [])


def test_a_warning_that_became_a_conflict_ends_with_it(origin):
    office = Office(origin, {"app.py": "def total():\n" + "".join(f"    line{n} = {n}\n" for n in range(9))})
    alice, bob = office.hire("alice", "bob")
    alice.replace("app.py", "= 1", "= 11").commit()
    bob.replace("app.py", "= 7", "= 77")
    office.sync()
    bob.replace("app.py", "= 1", "= 12").commit()
    office.sync()
    assert ended(office) == [("app.py", None)] * 2
    land(alice)
    meet(bob, "rebase")
    settle(bob, "    line1 = 13", "app.py")
    bob.git("rebase", "--continue")
    office.sync()
    assert ended(office) == [("app.py", "resolved_in_merge")] * 2


def test_a_confirmed_conflict_teaches_and_overrules_a_dismissal(office, conflicting):
    alice, bob = conflicting
    office.when(Answered("bob", office.cards[0].id, "dismissed"))
    assert office.state.quiets
    land(alice)
    office.sync()
    meet(bob, "rebase")
    finish(bob, "rebase")
    office.sync()
    (lesson,) = documents(office).lessons()
    assert (lesson.kind, lesson.owner, lesson.by_git) == ("owner", "alice", True)
    assert not office.state.quiets


def test_periods_cover_the_span_and_add_up(office, conflicting):
    now = START + timedelta(seconds=office.seconds)
    for days, step, count in ((1, "hour", 25), (7, "day", 8), (365, "week", 53)):
        found = report.report(cards(office), [], now - timedelta(days=days), now.astimezone(UTC), 0)
        assert (found.step, len(found.periods), found.periods[-1].tally.open) == (step, count, 1)


def test_a_branch_that_outlives_its_worktree_still_collides(office):
    alice, bob = office.hire("alice", "bob")
    tree = alice.worktree("side").line(10, "hers").commit()
    bob.line(10, "his").commit()
    office.sync()
    alice.git("worktree", "remove", tree.root)
    office.sync()
    alice.git("switch", "-q", "side")
    office.sync()
    assert {ending for _, ending in ended(office)} == {None}
    assert heard(office) == []


def test_a_squash_that_was_given_up_resolves_nothing(office, conflicting):
    alice, bob = conflicting
    land(alice)
    office.sync()
    bob.git("fetch")
    bob.git("merge", "--squash", "origin/main", check=False)
    office.sync("bob", then=0)
    bob.git("reset", "--merge")
    office.sync("bob", then=0)
    bob.replace("app.txt", "his", "line 10").line(30, "his").commit()
    office.sync()
    assert ended(office) == [("app.txt", "avoided")]
