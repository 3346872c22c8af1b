import pytest

from tests.support.office import DAY, age, backdated

ONCE = {"alice": ["app.txt"], "bob": ["app.txt"]}
OPEN = [("app.txt", "alice+bob", "critical", "")]
PARKED = [("app.txt", "alice+bob", "info", "parked")]


def test_switching_branch_parks_work_and_returning_continues_the_episode(office, conflicting):
    (alice, _), episodes = conflicting, office.episodes()
    alice.git("switch", "-q", "main")
    office.sync(then=3 * DAY)
    assert office.standing() == PARKED
    assert next(iter(office.state.episodes.values())).shelved

    alice.git("switch", "-q", "alice")
    office.sync()
    assert (office.standing(), office.episodes(), office.told()) == (OPEN, episodes, ONCE)
    assert not next(iter(office.state.episodes.values())).shelved


@pytest.mark.parametrize("new_file", [False, True])
def test_a_stash_parks_work_even_if_it_comes_back_on_another_branch(office, new_file):
    path = "new.txt" if new_file else "app.txt"
    alice, bob = office.hire("alice", "bob")
    alice.write(path, "hers\n")
    bob.write(path, "his\n")
    office.sync()
    episodes = office.episodes()
    alice.git("stash", "-q", "--include-untracked")
    office.sync()
    assert office.standing() == [(path, "alice+bob", "info", "parked")]
    alice.branch("second")
    office.sync()
    alice.git("stash", "pop", "-q")
    office.sync()
    assert (office.standing(), office.episodes()) == ([(path, "alice+bob", "critical", "")], episodes)
    assert len(office.cards) == 1


def test_both_sides_may_park(office, conflicting):
    for where in ("main", "-"):
        for repo in conflicting:
            repo.git("switch", "-q", where)
            office.sync()
    assert (office.standing(), office.told()) == (OPEN, ONCE)


def test_a_conflict_with_parked_work_waits_for_its_return(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit().git("switch", "-q", "main")
    bob.line(10, "his")
    office.sync()
    assert (office.standing(), office.told()) == (PARKED, {})
    alice.git("switch", "-q", "alice")
    office.sync()
    assert office.told() == ONCE


def test_a_conflict_with_main_is_parked_too(office):
    (alice,) = office.hire("alice")
    office.origin.seed.line(10, "landed")
    office.origin.land()
    alice.line(10, "hers").commit().git("fetch", "-q")
    for where in ("alice", "main", "alice"):
        alice.git("switch", "-q", where)
        office.sync()
    assert office.told() == {"alice": ["app.txt"]}


def test_a_second_branch_that_conflicts_in_the_same_file_is_news(office, conflicting):
    alice, _ = conflicting
    alice.branch("second", "main")
    office.sync()
    alice.line(10, "another idea")
    office.sync()
    assert office.told()["alice"] == ["app.txt", "app.txt"]


def test_a_branch_takes_its_episode_to_another_worktree_and_back(office, conflicting):
    (alice, _), episodes = conflicting, office.episodes()
    alice.git("switch", "-q", "main")
    office.sync()
    alice.git("worktree", "add", "-q", "../elsewhere", "alice")
    office.sync()
    assert (office.standing(), office.episodes()) == (OPEN, episodes)
    alice.git("worktree", "remove", "../elsewhere")
    office.sync()
    assert (office.standing(), office.episodes(), office.told()) == (PARKED, episodes, ONCE)


def test_a_parked_branch_is_reported_by_one_worktree(office, conflicting):
    alice, _ = conflicting
    agent = alice.worktree("agent", start="main")
    agent.line(3, "x").commit().branch("next", "main")
    alice.git("switch", "-q", "main")
    parked = {root.name: [one.checkout.branch for one in work.parked] for root, work in office.read("alice").items()}
    assert parked == {"alice": ["alice"], "agent": ["agent"]}


def test_deleted_merged_and_old_branches_are_not_parked(office, conflicting):
    alice, _ = conflicting
    alice.git("switch", "-q", "-c", "old", "main", env=backdated(20))
    alice.line(10, "long ago").git("commit", "-qam", "old", env=backdated(20))
    alice.git("switch", "-q", "main", env=backdated(20))
    alice.git("branch", "-qD", "alice")
    alice.branch("merged").line(3, "done", "b.txt").commit().git("push", "-q", "origin", "HEAD:main")
    alice.git("switch", "-q", "main")
    office.sync()
    assert [work.parked for work in office.read("alice").values()] == [()]
    assert office.episodes() == set()


def test_work_untouched_for_14_days_drops_to_info_and_wakes_in_silence(office, conflicting):
    alice, _ = conflicting
    for day in range(1, 16):
        office.later(DAY)
        office.heartbeat()
        assert office.standing() == (OPEN if day < 14 else [("app.txt", "alice+bob", "info", "dormant")])

    office.seconds -= 15 * DAY
    alice.line(20, "back at it")
    office.sync()
    assert (office.standing(), office.told()) == (OPEN, ONCE)


def test_a_forgotten_checkout_interrupts_no_one_until_it_is_touched(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").git("commit", "-qam", "old", env=backdated(20))
    age(alice.root / "app.txt", 20)
    bob.line(10, "his")
    office.sync()
    assert (office.standing(), office.told()) == ([("app.txt", "alice+bob", "info", "dormant")], {})
    alice.write("new.txt", "today")
    office.sync()
    assert office.told() == ONCE


def test_going_between_two_branches_that_both_conflict_tells_of_each_once(office, conflicting):
    alice, _ = conflicting
    alice.branch("second", "main")
    office.sync()
    alice.line(10, "another idea").commit()
    for branch in ("second", "main", "alice", "main", "second", "main", "alice"):
        alice.git("switch", "-q", branch)
        office.sync("alice")
    assert office.told()["bob"] == ["app.txt", "app.txt"]


def test_a_stash_that_is_applied_elsewhere_and_kept_is_the_same_work(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers")
    bob.line(10, "his")
    for step in ("status", "stash", "switch -c right", "stash apply"):
        alice.git(*step.split())
        office.sync()
    assert (office.standing(), office.told()) == (OPEN, ONCE)


def test_renaming_the_contested_file_is_no_news(office, conflicting):
    conflicting[0].move("app.txt", "main.txt")
    office.sync()
    assert (office.standing(), office.told()) == ([("main.txt", "alice+bob", "critical", "")], ONCE)


def test_parking_sends_nothing_that_was_held_back_before(office):
    (alice,) = office.hire("alice")
    alice.write(".podmate.toml", 'ignore = ["customers/"]').write("customers/acme.txt", "x").commit()
    alice.git("switch", "-q", "main")
    alice.write(".git/info/exclude", ".env*").write(".env.local", "KEY=1").write(":odd", "x").git(
        "stash", "-q", "--all"
    )
    (work,) = office.read("alice").values()
    assert sorted(file.path for one in work.parked for file in one.changes.files) == [".podmate.toml", ":odd"]
