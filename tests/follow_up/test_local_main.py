"""One member's worktrees, merged into a main branch that is not pushed."""

import pytest

from schemas.domain.work import Report
from tests.breaks.merging import SHOP, rename, use
from tests.follow_up.recorded import cards, heard
from tests.support.given import hashed, reported
from tests.support.office import Office
from tests.support.repos import numbered


@pytest.fixture
def office(origin):
    return Office(origin, {**SHOP, "app.txt": numbered()})


@pytest.fixture
def main(office):
    (bob,) = office.hire("bob")
    bob.git("switch", "-q", "main")
    return bob


def endings(office):
    return [card.ended for card in cards(office)]


def shown(office):
    (card,) = (one.shown.card for one in office.state.episodes.values() if one.is_on_a_card)
    return card


@pytest.mark.parametrize(("lands", "stays", "how"), [(rename, use, "rebase"), (use, rename, "merge")])
def test_a_break_outlasts_taking_in_the_local_main_and_pushing_it(office, main, lands, stays, how):
    lands(main.worktree("first")).commit()
    second = stays(main.worktree("second")).commit()
    office.sync()
    main.git("merge", "-q", "first")
    office.sync()
    assert [one.command for one in office.updates] == ["git rebase --autostash main"]
    second.git(how, "-q", "main")
    for step in (lambda: None, lambda: main.line(1, "more").commit(), lambda: main.git("push", "-q")):
        step()
        office.sync()
        assert "Git has merged it, and the build is broken" in shown(office).message
    second.replace("shop/views.py", "parse_date", "parse_day")
    office.sync()
    assert (office.standing(), endings(office), heard(office)) == ([], ["resolved_in_merge"], [("bob", "landed")])


@pytest.mark.parametrize(("adapts", "ending"), [(True, "avoided"), (False, "resolved_in_merge")])
def test_a_break_is_not_avoided_if_both_are_merged_as_they_are(office, main, adapts, ending):
    rename(main.worktree("first")).commit()
    second = use(main.worktree("second")).commit()
    office.sync()
    main.git("merge", "-q", "first")
    office.sync()
    if not adapts:
        main.git("merge", "-q", "--no-edit", "second")
        office.sync()
        assert "Git has merged it, and the build is broken" in shown(office).message
    second.replace("shop/views.py", "parse_date", "parse_day").commit()
    main.git("merge", "-q", "--no-edit", "second")
    office.sync()
    assert (endings(office), heard(office)) == ([ending], [("bob", "landed")])


def test_a_break_is_not_avoided_if_both_are_merged_at_once(office, main):
    rename(main.worktree("first")).commit(), use(main.worktree("second")).commit()
    office.sync()
    main.git("merge", "-q", "--no-edit", "first", "second")
    office.sync()
    assert (endings(office), heard(office)) == (["resolved_in_merge"], [])


@pytest.mark.parametrize("is_merged", [True, False], ids=["merged", "committed there"])
def test_the_card_says_what_to_run_and_main_waits_for_nothing(office, main, is_merged):
    one, two = main.worktree("one") if is_merged else main, main.worktree("two")
    one.line(10, "one"), two.line(10, "two").commit()
    office.sync()
    assert shown(office).plan
    one.commit()
    if is_merged:
        main.git("merge", "-q", "one")
    office.sync()
    card = shown(office)
    assert card.message.startswith("This is on main now") and card.plan is None
    assert card.next_step.endswith("two: run `git rebase --autostash main`, and resolve the conflict.")
    two.git("reset", "-q", "--hard", "main")
    two.line(20, "elsewhere").commit()
    office.sync()
    assert (len(office.cards), heard(office), endings(office)) == (1, [("bob", "landed")], ["avoided"])


@pytest.mark.parametrize(("how", "into"), [("merge", "main"), ("rebase", "a"), ("cherry-pick", "a")])
def test_work_does_not_collide_with_its_own_last_report(office, main, how, into):
    taker = main if into == "main" else main.worktree(into)
    giver = main.worktree("giver").line(10, "draft")
    taker.write("notes.txt", "mine\n").commit()
    office.sync()
    giver.replace("app.txt", "draft", "final").commit()
    taker.git(how, "giver")
    if how == "rebase":
        giver.line(30, "goes on").commit()
    office.sync()
    assert office.cards == []


def test_the_main_branch_of_another_clone_has_not_landed(office, main, origin):
    main.line(10, "one").commit()
    office.repos["other"] = origin.clone("other").branch("two").line(10, "two").commit()
    office.sync("bob")
    (work,) = office.read("other").values()
    office.when(reported("bob", Report(hashed("other"), 1, work)))
    assert "on main now" not in shown(office).message and "rebase --autostash main" not in shown(office).next_step


def remove(main, name):
    main.git("worktree", "remove", main.root.parent / name), main.git("branch", "-D", name)


@pytest.mark.parametrize("start", ["origin/main", "main"])
def test_a_main_branch_that_is_not_checked_out_is_still_landed_on(office, main, start):
    main.worktree("one").line(10, "one").commit()
    main.worktree("two").line(10, "two").commit()
    office.sync()
    main.git("merge", "-q", "one"), main.branch("next", start), remove(main, "one")
    office.sync()
    assert (office.standing(), heard(office)) == ([("app.txt", "bob", "critical", "")], [("bob", "landed")])
    assert shown(office).message.startswith("This is on main now") and len(office.cards) == 1


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_break_outlasts_taking_in_a_main_branch_that_is_not_checked_out(office, main, is_removed):
    rename(main.branch("other").worktree("first")).commit()
    second = use(main.worktree("second")).commit()
    office.sync()
    main.git("fetch", "-q", ".", "first:main")
    if is_removed:
        remove(main, "first")
    office.sync()
    second.git("rebase", "-q", "main")
    for step in (lambda: None, lambda: main.git("switch", "-q", "main")):
        step()
        office.sync()
        assert "Git has merged it, and the build is broken" in shown(office).message
    assert endings(office) == [None] and ("bob", "cleared") not in heard(office)


def test_a_landing_beside_the_only_checkout_is_neither_withdrawn_nor_avoided(office, main):
    main.worktree("one").line(10, "one").commit()
    main.branch("two").line(10, "two").commit()
    office.sync()
    main.git("fetch", "-q", ".", "one:main"), remove(main, "one")
    office.sync()
    (update,) = office.updates
    assert (update.command, endings(office)) == ("git rebase --autostash main", [])
    assert update.message.endswith("git will stop on the conflict.")


def test_a_teammate_does_not_hear_that_work_on_my_main_branch_was_withdrawn(office, main):
    (alice,) = office.hire("alice")
    alice.line(10, "hers"), main.branch("topic").line(10, "his").commit()
    office.sync()
    main.replace("app.txt", "his", "line 10").line(20, "his").commit()
    office.sync("bob", then=1)
    main.branch("next"), main.git("fetch", "-q", ".", "topic:main"), main.git("branch", "-D", "topic")
    office.sync("bob")
    (update,) = office.updates
    assert "has reworked" in update.message and endings(office) == ["avoided"]
