import pytest

from schemas import events, signals
from schemas.codec import decode

ONCE = {"alice": ["app.txt"], "bob": ["app.txt"]}
LANDED = [("app.txt", "alice+bob", "critical", "landed")]


def squash(office, repo, also=None):
    """As a forge does, with no checkout hearing of it."""
    seed = office.origin.seed
    seed.git("pull", "-q", "--ff-only", "origin", "main")
    if also:
        seed.line(*also).commit()
    seed.git("fetch", "-q", repo.root, repo.git("rev-parse", "HEAD"))
    seed.git("merge", "-q", "--squash", "FETCH_HEAD")
    office.origin.land()


def revisions(office):
    records = (decode(value, events.Record) for value in office.log)
    return [event for record in records for event in record.events if isinstance(event, events.InterventionRevised)]


def rebase_keeping_mine(repo):
    repo.git("rebase", "-q", "-X", "theirs", "origin/main")


@pytest.mark.parametrize("how", ["push", "squash", "squash beside other work"])
def test_a_conflict_stays_open_from_the_landing_until_the_rebase_and_never_fires_again(office, conflicting, how):
    (alice, bob), episodes = conflicting, office.episodes()
    if how == "push":
        alice.git("push", "-q", "origin", "HEAD:main")
    else:
        squash(office, alice, (30, "other") if "beside" in how else None)
        alice.git("fetch", "-q")
    office.sync()
    assert office.standing() == LANDED
    assert revisions(office)[-1].card.message.startswith("This is on main now: fetch and rebase.")

    bob.line(20, "goes on").commit()
    office.sync(then=86_400)
    assert office.standing() == LANDED
    bob.git("fetch", "-q")
    office.sync()
    assert (office.standing(), office.episodes()) == (LANDED, episodes)

    rebase_keeping_mine(bob)
    office.sync()
    assert (office.episodes(), office.told(), len(office.cards)) == (set(), ONCE, 1)


def test_the_other_side_may_fetch_the_landing_before_its_author_does(office, conflicting):
    alice, bob = conflicting
    squash(office, alice, (30, "other"))
    bob.git("fetch", "-q")
    office.sync("bob", "alice")
    assert office.standing() == LANDED
    alice.git("fetch", "-q")
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)


def test_the_author_may_leave_the_branch_before_pulling_its_merge(office, conflicting):
    alice, _ = conflicting
    squash(office, alice)
    alice.git("switch", "-q", "main")
    office.sync()
    alice.git("pull", "-q")
    alice.git("branch", "-qD", "alice")
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)
    assert not next(iter(office.state.episodes.values())).shelved


def test_work_that_was_committed_and_pushed_between_two_reports_has_landed(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers")
    bob.line(10, "his")
    office.sync()
    alice.line(2, "and more").commit().git("push", "-q", "origin", "HEAD:main")
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)


def test_a_landed_deletion_is_followed_too(office):
    alice, bob = office.hire("alice", "bob")
    alice.remove("app.txt").commit()
    bob.line(10, "his")
    office.sync()
    alice.git("push", "-q", "origin", "HEAD:main")
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)


def test_undoing_ones_side_clears_it_without_a_fetch(office, conflicting):
    alice, bob = conflicting
    alice.git("push", "-q", "origin", "HEAD:main")
    office.sync()
    bob.git("reset", "-q", "--hard", "HEAD~")
    office.sync()
    assert office.episodes() == set()


def test_giving_up_a_change_while_pulling_other_work_is_no_landing(office, conflicting):
    alice, _ = conflicting
    office.origin.seed.line(30, "other")
    office.origin.land()
    alice.git("fetch", "-q")
    alice.git("reset", "-q", "--hard", "origin/main")
    office.sync()
    assert office.episodes() == set()


def test_a_rebase_with_no_report_of_the_fetch_ends_it(office, conflicting):
    alice, bob = conflicting
    alice.git("push", "-q", "origin", "HEAD:main")
    office.sync()
    bob.git("fetch", "-q")
    rebase_keeping_mine(bob)
    office.sync()
    assert (office.episodes(), office.told()) == (set(), ONCE)


def test_a_landing_on_three_people_tells_none_of_them_again(office, conflicting):
    alice, bob = conflicting
    (carol,) = office.hire("carol")
    carol.line(10, "theirs").commit()
    office.sync()
    alice.git("push", "-q", "origin", "HEAD:main")
    office.sync()
    for repo in (bob, carol):
        repo.git("fetch", "-q")
    office.sync()
    assert office.told() == ONCE | {"carol": ["app.txt"]}
    assert [(who, special) for _, who, _, special in office.standing()] == [
        ("alice+bob", "landed"),
        ("alice+carol", "landed"),
        ("bob+carol", ""),
    ]


@pytest.mark.parametrize("author", ["left the branch", "went on", "deleted the branch", "was edited in the merge"])
def test_a_landing_that_its_author_has_not_seen_is_no_news_either(office, conflicting, author):
    alice, bob = conflicting
    squash(office, alice)
    if author == "went on":
        alice.line(30, "more")
    elif author == "was edited in the merge":
        office.origin.seed.replace("app.txt", "hers", "hers, tidied")
        office.origin.land()
    else:
        alice.git("switch", "-q", "main")
    if author == "deleted the branch":
        alice.git("branch", "-qD", "alice")
    office.sync(then=3_600)
    bob.git("fetch", "-q")
    office.sync()
    assert office.told() == ONCE
    assert any(severity == "critical" for _, _, severity, _ in office.standing())


def test_another_change_landing_on_lines_whose_conflict_is_over_is_news(office, conflicting):
    alice, bob = conflicting
    alice.git("reset", "-q", "--hard", "main")
    office.sync()
    office.origin.seed.line(10, "an outsider's")
    office.origin.land()
    bob.git("fetch", "-q")
    office.sync()
    assert office.told()["bob"] == ["app.txt", "app.txt"]


def test_a_worktree_may_be_removed_in_the_same_breath_as_its_merge_is_pulled(office):
    alice, bob = office.hire("alice", "bob")
    agent = alice.worktree("agent").line(10, "hers").commit()
    bob.line(10, "his")
    office.keeps_sidecars = True
    office.sync()
    squash(office, agent)
    alice.git("pull", "-q", "origin", "main")
    alice.git("worktree", "remove", agent.root)
    alice.git("branch", "-qD", "agent")
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)


def test_a_landing_during_a_pause_is_there_after_it(office, conflicting):
    office.when(signals.PauseAsked("bob"))
    conflicting[0].git("push", "-q", "origin", "HEAD:main")
    office.sync("alice")
    office.when(signals.ResumeAsked("bob"))
    office.sync()
    assert (office.standing(), office.told()) == (LANDED, ONCE)
