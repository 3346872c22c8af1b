import pytest

from tests.support.office import Office
from tests.support.repos import collisions

ONCE = {"alice": ["app.txt"], "bob": ["app.txt"]}
CHECKOUTS = {
    "branch": ("switch", "-q", "alice"),
    "detached": ("switch", "-q", "--detach", "origin/alice"),
    "renamed": ("switch", "-q", "-c", "pr-12", "origin/alice"),
}


def under_review(origin, how, one_identity=False):
    office = Office(origin, one_identity=one_identity)
    alice, bob, rita = office.hire("alice", "bob", "rita")
    alice.line(10, "hers").commit().git("push", "-q", "origin", "alice")
    bob.line(10, "his").commit()
    office.sync()
    rita.git("fetch", "-q")
    rita.git(*CHECKOUTS[how])
    office.sync()
    return office, alice, rita


@pytest.mark.parametrize("one_identity", [False, True])
@pytest.mark.parametrize("how", CHECKOUTS)
def test_a_reviewer_collides_with_no_one_even_after_a_force_push(origin, how, one_identity):
    office, alice, rita = under_review(origin, how, one_identity)
    alice.replace("app.txt", "hers", "amended").git("commit", "-qa", "--amend", "--no-edit")
    alice.git("push", "-qf", "origin", "alice")
    origin.seed.line(11, "landed")
    origin.land()
    rita.git("fetch", "-q")
    office.sync()
    alice.git("switch", "-q", "main")
    office.sync()

    assert office.told() == ONCE
    assert {row[2:] for row in office.standing() if "rita" in row[1]} == {("info", "review")}


def test_a_reviewers_own_edits_still_count_and_only_those(origin):
    office, _, rita = under_review(origin, "branch")
    rita.line(30, "a print to try it")
    office.sync()
    assert office.told() == ONCE
    office.repos["bob"].line(30, "his too")
    office.sync()
    assert office.told()["rita"] == ["app.txt"]


def test_an_outsiders_branch_is_under_review_too(office):
    bob, rita = office.hire("bob", "rita")
    origin = office.origin
    origin.seed.branch("outsider").line(10, "theirs").commit().git("push", "-q", "origin", "HEAD:refs/pull/1/head")
    bob.line(10, "his")
    rita.git("fetch", "-q", "origin", "pull/1/head:pr-1")
    rita.git("switch", "-q", "pr-1")
    office.sync()
    assert (office.standing(), office.told()) == ([("app.txt", "bob+rita", "info", "review")], {})


def test_my_own_branch_from_another_machine_is_my_work(office):
    alice, bob = office.hire("alice", "bob")
    other = office.origin.clone("desktop").branch("mine")
    other.git("config", "user.email", "Alice@example.com")
    other.line(10, "hers").commit().git("push", "-q", "origin", "mine")
    alice.git("fetch", "-q")
    alice.git("switch", "-q", "mine")
    bob.line(10, "his")
    office.sync()
    assert office.told() == ONCE


@pytest.mark.parametrize("how", ["commit", "cherry-pick", "rebase", "pull"])
def test_what_an_agent_commits_here_under_its_own_name_is_work(office, how):
    alice, bob = office.hire("alice", "bob")
    agent = {"GIT_AUTHOR_EMAIL": "agent@example.com", "GIT_COMMITTER_EMAIL": "agent@example.com"}
    alice.line(10, "hers").git("commit", "-qam", "by an agent", env=agent)
    office.origin.seed.line(30, "landed")
    office.origin.land()
    alice.git("fetch", "-q")
    if how == "cherry-pick":
        alice.branch("picked", "origin/main").git("cherry-pick", "alice", env=agent)
    elif how != "commit":
        alice.git(
            *{"rebase": ("rebase", "origin/main"), "pull": ("pull", "--rebase", "origin", "main")}[how], env=agent
        )
    bob.line(10, "his")
    office.sync()
    assert alice.work().checkout.received == ()
    assert office.told() == ONCE


def test_check_knows_a_review_too(origin):
    _, alice, rita = under_review(origin, "detached")
    alice.replace("app.txt", "hers", "amended").git("commit", "-qa", "--amend", "--no-edit")
    assert [(one.severity, one.held) for one in collisions(alice, rita)] == [("info", "review")]


@pytest.mark.parametrize("line", [30, 11])
def test_someone_elses_commit_on_top_of_mine_leaves_mine_my_work(office, line):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit().git("push", "-q", "origin", "alice")
    bot = office.origin.clone("bot")
    bot.git("switch", "-q", "alice")
    bot.line(line, "tidied").commit().git("push", "-q")
    alice.git("pull", "-q", "origin", "alice")
    bob.line(10, "his")
    office.sync()
    assert office.told() == ONCE


def test_a_reviewer_may_merge_main_in_to_try_it(origin):
    office, _, rita = under_review(origin, "branch")
    origin.seed.line(30, "landed")
    origin.land()
    rita.git("pull", "-q", "--no-rebase", "origin", "main")
    office.sync()
    assert office.told() == ONCE
