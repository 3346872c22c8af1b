"""How cards end, in real checkouts that do what people do, and what the side that waits hears."""

from datetime import UTC, timedelta

import pytest

from projections.views import report
from projections.views.in_memory import InMemory
from schemas.codec import decode
from schemas.events import Record
from schemas.signals import Answered
from tests.support.given import START
from tests.support.office import Office


def documents(office):
    folded = InMemory()
    for offset, value in enumerate(office.log):
        folded.apply(offset, decode(value, Record))
    return folded


def cards(office, member="bob"):
    return report.reported_cards(member, documents(office).since("interventions", START)[::-1])[0]


def ended(office, member="bob"):
    return [(card.path, card.ended) for card in cards(office, member)]


def missed(office):
    return [(one["path"], one["operation"]) for one in documents(office).since("missed", START)]


def heard(office):
    return [(one.to[0], one.update) for one in office.updates]


def land(repo, how="merge"):
    branch = repo.git("branch", "--show-current")
    repo.git("switch", "-q", "main")
    repo.git("pull", "-q", "--ff-only")
    repo.git("merge", "-q", *{"merge": ["--no-ff"], "forward": [], "squash": ["--squash"]}[how], branch)
    if how == "squash":
        repo.commit(f"{branch}, squashed")
    repo.git("push", "-q")
    repo.git("branch", "-D", branch)


def settle(repo, text="both", path="app.txt"):
    before, _, rest = (repo.root / path).read_text().partition("<<<<<<<")
    repo.write(path, f"{before}{text}\n{rest.partition('>>>>>>>')[2].partition(chr(10))[2]}").git("add", path)


def meet(repo, how):
    repo.git("fetch", "-q")
    repo.git(how, "origin/main", check=False)
    assert repo.git("ls-files", "--unmerged")


def finish(repo, how):
    settle(repo)
    repo.git(how, "--continue")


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


def test_a_stash_that_conflicts_when_it_comes_back_is_resolved_in_a_merge(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit()
    bob.line(10, "his")
    office.sync()
    land(alice)
    office.sync()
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


def test_an_undo_that_is_taken_back_tells_no_one(office, conflicting):
    _, bob = conflicting
    bob.git("checkout", "origin/main", "app.txt")
    office.sync(then=1)
    bob.git("checkout", "HEAD", "app.txt")
    office.sync()
    assert (ended(office), heard(office)) == ([("app.txt", None)], [])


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


def test_uncommitted_work_is_committed_before_its_rebase(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit()
    bob.line(10, "his")
    office.sync()
    land(alice)
    office.sync()
    assert [one.command for one in office.updates] == [
        "git commit -a && git fetch && git rebase --autostash origin/main"
    ]
