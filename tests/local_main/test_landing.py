"""One member's worktrees, merged into a main branch that is not pushed."""

import pytest

from connectors.git.work import unpushed
from schemas.domain.work import Report, Unpushed
from tests.breaks.merging import rename, use
from tests.follow_up.recorded import endings, heard, missed, shown
from tests.support.given import hashed, reported
from tests.support.office import backdated
from tests.support.repos import numbered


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
    assert (office.standing(), heard(office)) == ([("app.txt", "bob", "critical", "landed")], [("bob", "landed")])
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
    assert (update.command, endings(office)) == ("git rebase --autostash main", [None])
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


@pytest.fixture
def overtaken_here(office, main):
    """One checkout, on a branch that conflicts with a later commit on main."""
    main.branch("topic").line(10, "mine").commit().git("switch", "-q", "main")
    main.line(10, "landed").write("unrelated.txt", "more\n").commit().git("switch", "-q", "topic")
    return main


def test_the_only_checkout_is_compared_with_the_main_branch_that_it_left(office, overtaken_here):
    office.sync()
    (card,) = office.cards
    assert (card.kind, card.unpushed) == ("main", True)
    assert card.message.startswith("bob's topic and the unpushed commits on main changed the same lines")
    assert card.next_step == "In bob: run `git rebase --autostash main`, and resolve the conflict."


def test_only_the_files_of_main_that_meet_the_work_are_reported_beside_it(office, overtaken_here):
    (work,) = office.read("bob").values()
    assert [file.path for file in work.unpushed.changes.files] == ["app.txt"]


def test_a_rebase_onto_the_local_main_ends_the_card(office, overtaken_here):
    office.sync()
    overtaken_here.git("rebase", "main", check=False)
    office.sync()
    assert (endings(office), missed(office)) == ([None], [])
    overtaken_here.write("app.txt", numbered()).line(10, "both").git("add", "-A")
    overtaken_here.git("rebase", "--continue", env={"GIT_EDITOR": "true"})
    office.sync()
    assert (office.standing(), endings(office), missed(office)) == ([], ["resolved_in_merge"], [])


def test_a_private_path_on_main_is_not_reported_beside_the_work(office, overtaken_here):
    overtaken_here.git("switch", "-q", "main")
    overtaken_here.write(".podmate.toml", 'ignore = ["app.txt"]\n').commit().git("switch", "-q", "topic")
    (work,) = office.read("bob").values()
    assert work.unpushed == Unpushed() and [file.path for file in work.changes.files] == ["app.txt"]


def test_a_forgotten_main_branch_interrupts_no_one(office, main):
    main.line(10, "long ago").git("commit", "-qam", "old", env=backdated(20))
    main.branch("topic", "origin/main").line(10, "mine").commit()
    office.sync()
    assert (office.standing(), office.cards) == ([("app.txt", "bob", "info", "dormant")], [])


def test_a_commit_made_on_main_by_mistake_does_not_conflict_with_its_own_amendment(office, main):
    main.line(10, "draft").commit().branch("topic").replace("app.txt", "draft", "final")
    main.git("commit", "-qa", "--amend", "--no-edit")
    office.sync()
    assert (office.standing(), office.cards) == ([], [])


def test_a_squashed_branch_does_not_conflict_with_what_main_did_next(office, main):
    main.branch("topic").line(10, "draft").commit().git("switch", "-q", "main")
    main.git("merge", "-q", "--squash", "topic")
    main.commit("squashed").replace("app.txt", "draft", "final").commit()
    for branch in ("main", "topic"):
        main.git("switch", "-q", branch)
        office.sync()
        assert (office.standing(), office.cards) == ([], [])


def test_a_branch_that_was_moved_onto_main_has_landed(office, main):
    main.branch("other")
    main.worktree("one").line(10, "one").commit(), main.worktree("two").line(10, "two").commit()
    office.sync()
    main.git("fetch", "-q", ".", "one:main")
    office.sync()
    (update,) = office.updates
    assert update.message.endswith("git will stop on the conflict.") and update.command == "git rebase --autostash main"
    assert (office.standing(), len(office.cards)) == ([("app.txt", "bob", "critical", "landed")], 1)


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_a_shared_function_hears_that_the_other_side_has_landed(office, main, is_checked_out):
    body = "".join(f"    step_{number}()\n" for number in range(9))
    main.write("long.py", f"def run():\n{body}").commit().git("push", "-q")
    for name, step in (("one", "step_1"), ("two", "step_7")):
        main.worktree(name).replace("long.py", step, name).commit()
    office.sync()
    if is_checked_out:
        main.git("merge", "-q", "one")
    else:
        main.branch("other").git("fetch", "-q", ".", "one:main")
    office.sync()
    (update,) = office.updates
    assert update.message.endswith("two can rebase now, and try the two together.")
    assert (update.command, len(office.cards), endings(office)) == ("git rebase --autostash main", 1, ["avoided"])


def test_a_new_conflict_with_the_checkout_of_main_is_still_found(office, main):
    main.line(10, "landed").commit()
    main.worktree("two", start="origin/main").line(30, "two").commit()
    main.line(30, "unsaved work")
    office.sync()
    assert [(card.kind, card.conflict) for card in office.cards] == [("file", True)]


def test_a_teammate_is_not_told_of_my_conflict_with_my_own_main(office, overtaken_here):
    office.hire("alice")
    office.sync()
    assert office.told() == {"bob": ["app.txt"]}


def test_a_break_between_two_branches_outlasts_their_merge_in_one_checkout(office, main):
    rename(main.worktree("first")).commit(), use(main.branch("second")).commit()
    office.sync()
    main.git("worktree", "remove", main.root.parent / "first")
    office.sync()
    assert (office.standing(), heard(office)) == ([("shop/views.py", "bob", "info", "parked")], [])
    main.git("merge", "-q", "--no-edit", "first")
    office.sync()
    assert "Git has merged it, and the build is broken" in shown(office).message and len(office.cards) == 1


def test_a_local_main_that_does_not_fit_in_the_report_is_no_all_clear(office, overtaken_here, monkeypatch):
    assert [work.checkout.notes for work in office.read("bob").values()] == [()]
    monkeypatch.setattr(unpushed, "MAX_BYTES", 40)
    (work,) = office.read("bob").values()
    assert work.unpushed.changes.files == () and "unpushed commits were compared" in work.checkout.notes[0]
