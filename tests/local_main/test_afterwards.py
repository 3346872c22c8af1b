"""What is done to an unpushed main branch after work has landed there: undoing, squashing and rebasing."""

import pytest

from projections.views.updates import current
from tests.breaks.merging import rename, use
from tests.follow_up.recorded import documents, endings, heard, shown
from tests.support.given import START
from tests.support.repos import numbered

CONFLICT = (lambda repo: repo.line(10, "one"), lambda repo: repo.line(10, "two"))
BREAK = (rename, use)


def first_has_landed(office, main, edits=CONFLICT):
    one, two = (edit(main.worktree(name)).commit(name) for name, edit in zip(("one", "two"), edits, strict=True))
    office.sync()
    main.git("merge", "-q", "one")
    office.sync()
    return one, two


def updates_shown(office):
    folded = documents(office)
    return current(folded.since("updates", START), folded.since("interventions", START), START)


@pytest.mark.parametrize("edits", [CONFLICT, BREAK])
def test_undoing_the_merge_makes_it_the_card_of_the_two_branches_again(office, main, edits):
    first_has_landed(office, main, edits)
    assert len(updates_shown(office)) == 1
    main.git("reset", "-q", "--hard", "origin/main")
    office.sync()
    assert (len(office.cards), endings(office), updates_shown(office)) == (1, [None], [])
    assert shown(office).plan and "on main now" not in shown(office).message


def test_a_revert_avoids_the_conflict(office, main):
    first_has_landed(office, main)
    main.git("revert", "--no-edit", "HEAD")
    office.sync()
    assert (office.standing(), endings(office), heard(office)) == ([], ["avoided"], [("bob", "landed")])


def test_a_squash_that_stops_on_the_conflict_is_no_new_one(office, main):
    first_has_landed(office, main)
    main.git("merge", "--squash", "two", check=False)
    office.sync()
    assert (len(office.cards), office.standing()) == (1, [("app.txt", "bob", "critical", "landed")])


def test_two_merged_branches_do_not_conflict_once_main_is_left(office, main):
    first_has_landed(office, main)
    main.git("merge", "two", check=False)
    main.write("app.txt", numbered()).line(10, "both").commit()
    office.sync()
    main.branch("next")
    office.sync()
    assert (len(office.cards), endings(office), office.standing()) == (1, ["resolved_in_merge"], [])


def test_a_break_stays_when_it_reaches_main_by_a_fast_forward_and_while_main_is_left(office, main):
    _, two = first_has_landed(office, main, BREAK)
    for step in (("rebase", "main"), ("merge", "two"), ("switch", "-c", "next"), ("switch", "main")):
        (two if step[0] == "rebase" else main).git(*step)
        office.sync()
    assert (len(office.cards), endings(office), shown(office).next_step) == (1, [None], "Fix it before you push.")


def test_a_break_that_was_merged_and_tidied_away_unwatched_was_not_avoided(office, main):
    one, two = rename(main.worktree("one")).commit(), use(main.worktree("two")).commit()
    office.sync()
    main.git("merge", "-q", "one"), two.git("rebase", "-q", "main"), main.git("merge", "-q", "two")
    main.git("worktree", "remove", one.root), main.git("worktree", "remove", two.root)
    main.git("branch", "-d", "one", "two")
    office.sync()
    assert (endings(office), heard(office)) == (["resolved_in_merge"], [])


def test_a_teammate_hears_nothing_of_my_trial_merge_of_their_branch(office, main):
    (alice,) = office.hire("alice")
    rename(alice).commit().git("push", "-q", "origin", "alice"), use(main.worktree("two")).commit()
    office.sync()
    for step in (("pull", "--no-ff", "--no-edit", "origin", "alice"), ("reset", "--hard", "origin/main")):
        main.git(*step)
        office.sync()
        assert ("shop/views.py", "alice+bob", "critical", "") in office.standing()
    assert (office.told(), heard(office)) == ({"alice": ["shop/views.py"], "bob": ["shop/views.py"]}, [])


def test_a_merged_worktree_has_no_part_in_a_conflict_of_rebasing_main(origin, office, main):
    main.worktree("one").line(30, "one").commit("one")
    main.git("merge", "-q", "one")
    office.sync()
    origin.seed.line(30, "upstream"), origin.land()
    main.git("pull", "--rebase", check=False)
    office.sync()
    main.write("app.txt", numbered()).line(30, "both").git("add", "-A")
    main.git("rebase", "--continue", env={"GIT_EDITOR": "true"})
    office.sync()
    assert office.standing() == [] and all(side.branch == "main" for card in office.cards for side in card.sides)


@pytest.mark.parametrize("is_checked_out", [True, False])
def test_a_squashed_branch_that_goes_on_gets_the_rebase_that_works(office, main, is_checked_out):
    one = main.worktree("one").line(10, "v1").commit("first").replace("app.txt", "v1", "v2").commit("second")
    main.git("merge", "-q", "--squash", "one"), main.commit("squashed")
    if not is_checked_out:
        main.branch("idle", "origin/main")
    one.replace("app.txt", "v2", "v3").commit()
    office.sync()
    one.git(*shown(office).next_step.split("`")[1].split()[1:])
    office.sync()
    assert (len(office.cards), heard(office), endings(office)) == (1, [], ["avoided"])


def test_a_branch_that_was_reset_away_from_main_conflicts_with_it(office, main):
    main.line(10, "landed").commit().branch("two").git("reset", "-q", "--hard", "origin/main")
    main.line(10, "two").commit()
    office.sync()
    assert office.told() == {"bob": ["app.txt"]}


def test_what_the_checkout_of_main_ignores_is_not_reported_by_another(office, main):
    rename(main.worktree("two")).commit()
    main.write("secret/acme.py", "from shop.dates import parse_date\n").commit()
    assert "secret/acme.py" in repr(office.read("bob")[main.root.parent / "two"])
    main.write(".podmate.toml", 'ignore = ["secret/"]\n')
    assert "acme" not in repr(office.read("bob"))
