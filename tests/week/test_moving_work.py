"""Work that its author brings into another checkout is still the conflict that everyone was told of."""

import pytest

from schemas.domain.work import Report
from schemas.signals import Answered
from tests.support.given import hashed, reported


def send_what_changed(office, backwards):
    """As a sidecar does. It may hear of its worktrees in any order."""
    work = office.read("alice")
    for root in sorted({*office.sent["alice"], *work}, reverse=backwards):
        if office.last["alice", root].report.work != work.get(root):
            office.last["alice", root] = reported("alice", Report(hashed(root), office.position, work.get(root)))
            office.when(office.last["alice", root])
    office.sent["alice"] = set(work)
    office.later(60)


@pytest.mark.parametrize(
    ("other", "into", "slowly", "backwards"),
    [
        ("teammate", "main", True, False),
        ("teammate", "main", False, False),
        ("teammate", "alice", False, True),
        ("worktree", "main", True, True),
        ("worktree", "alice", False, False),
    ],
)
def test_a_fast_forward_and_the_removal_of_its_worktree_fire_nothing(office, other, into, slowly, backwards):
    alice, bob = office.hire("alice", "bob")
    alice.git("switch", "-q", into)
    agent = alice.worktree("agent").line(10, "hers").commit()
    (bob if other == "teammate" else alice.worktree("second")).line(10, "his").commit()
    office.keeps_sidecars = True
    office.sync()
    episodes = office.episodes()
    for step in (("merge", "--ff-only", "agent"), ("worktree", "remove", agent.root), ("branch", "-D", "agent")):
        alice.git(*step)
        if slowly or step[0] == "branch":
            send_what_changed(office, backwards)
    assert [severity for _, _, severity, _ in office.standing()] == ["critical"]
    office.sync()
    assert (office.episodes(), len(office.cards)) == (episodes, 1)


def test_a_squash_into_another_checkout_interrupts_no_one_again(office):
    alice, bob = office.hire("alice", "bob")
    agent = alice.worktree("agent").line(10, "hers").commit()
    bob.line(10, "his").commit()
    office.sync()
    alice.git("merge", "--squash", "agent")
    alice.commit("squashed")
    office.sync()
    alice.git("worktree", "remove", agent.root)
    alice.git("branch", "-D", "agent")
    office.sync()
    assert office.told() == {"alice": ["app.txt"], "bob": ["app.txt"]}
    assert office.standing() == [("app.txt", "alice+bob", "critical", "")]


def test_other_lines_in_another_checkout_are_news_though_a_worktree_has_just_gone(office):
    alice, bob = office.hire("alice", "bob")
    agent = alice.worktree("agent").line(10, "hers")
    bob.line(10, "his").line(30, "his too")
    office.sync()
    alice.git("worktree", "remove", "--force", agent.root)
    alice.line(30, "something else")
    office.sync()
    assert office.told() == {"alice": ["app.txt"] * 2, "bob": ["app.txt"] * 2}


def test_a_separate_conflict_with_a_landing_that_is_not_fetched_yet_is_news(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").line(30, "hers too").commit()
    bob.line(10, "his").commit()
    office.sync()
    office.when(Answered("bob", office.cards[0].id, "accepted"))
    alice.git("push", "-q", "origin", "HEAD:main")
    office.sync()
    bob.line(30, "his too")
    office.sync(), office.sync()
    assert office.told() == {"alice": ["app.txt"], "bob": ["app.txt"] * 2}
    assert office.standing() == [("app.txt", "alice+bob", "critical", "landed")]
