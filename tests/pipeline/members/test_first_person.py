"""From working alone to a pod, and pushed branches beside one."""

from tests.follow_up.git_steps import finish, land, meet
from tests.support.commands import json_lines, wait_for
from tests.support.servers import Member


def test_joining_brings_tasks_and_mutes_and_repeats_no_card(team, origin):
    alice = Member(team, "alice", origin.found().clone("alice").branch("mine"))
    other = alice.repo.worktree("other")
    alice.run("task", "start", "Cache the prices"), alice.run("task", "plan", "Translate the checkout page")
    alice.run("mute", "--path", "docs")
    alone = alice.watch()
    alice.repo.line(10, "prices come from the cache"), other.line(10, "every label gets translated")
    wait_for(alone.lines)

    assert "Brought along 2 open tasks and 1 mute" in alice.run("join", team.invite("alice")).stdout
    assert alone.process.wait(30) == 0
    tasks = wait_for(lambda: len(found := team.found("tasks")) == 2 and found)
    assert {one["status"] for one in tasks} == {"started", "planned"}
    assert [one["scope"]["value"] for one in json_lines(alice.run("mute", "--list", "--json").stdout)] == ["docs"]

    watching = alice.watch()
    wait_for(lambda: team.found("interventions", path="app.txt"))
    team.apart()
    # With words in common, the two would also get a card for making the same change.
    alice.repo.write("docs/a.md", "how long totals stay warm"), other.write("docs/a.md", "which languages we offer")
    wait_for(lambda: team.found("collisions", path="docs/a.md"))
    alice.repo.write("new.txt", "expiry after ten minutes"), other.write("new.txt", "french german spanish")
    assert [card["path"] for card in wait_for(watching.lines)] == ["new.txt"]


def test_a_branch_that_is_pushed_and_reported_raises_one_card_and_a_strangers_stays_on_the_laptop(team, origin, pair):
    alice, bob = pair
    team.apart()
    bob.repo.line(10, "bob").commit().git("push", "-q", "origin", "bob")
    bob.run("watch", "--once"), alice.repo.git("fetch", "-q")
    bob.wait_until_seen("app.txt", [[10, 10]])
    watching = alice.watch()
    alice.repo.line(10, "alice").write("new.txt", "alice")
    wait_for(watching.lines)

    origin.seed.branch("outsider").write("new.txt", "theirs").commit().git("push", "-q", "origin", "outsider")
    alice.repo.git("fetch", "-q")
    first, second = wait_for(lambda: len(cards := watching.lines()) > 1 and cards)
    assert (sorted(first["engineers"]), second["path"]) == (["alice", "bob"], "new.txt")
    assert sorted(one["id"] for one in alice.status()["interventions"]) == sorted((first["id"], second["id"]))
    alice.run("dismiss", second["id"])
    assert [one["id"] for one in alice.status()["interventions"]] == [first["id"]]
    assert "outsider" not in str(team.server.dump(team.pod))


def test_a_teammates_branch_that_stays_on_the_remote_after_it_has_landed_is_no_second_card(team, pair):
    alice, bob = pair
    alice.repo.line(10, "hers").commit().git("push", "-q", "origin", "alice")
    alice.run("watch", "--once"), bob.repo.git("fetch", "-q")
    bob.repo.line(10, "his").commit()
    watching = bob.watch()
    (card,) = wait_for(watching.lines)
    land(alice.repo, "squash")
    alice.run("watch", "--once")
    wait_for(lambda: "has landed" in watching.err)
    bob.repo.line(30, "more")
    bob.wait_until_seen("app.txt", [[10, 10], [30, 30]])
    assert [one["id"] for one in bob.status()["interventions"]] == [card["id"]]
    bob.repo.commit()
    meet(bob.repo, "merge"), finish(bob.repo, "merge")
    wait_for(lambda: [one["ended"] for one in json_lines(bob.run("report", "--json").stdout)] == ["resolved_in_merge"])
    assert len(watching.lines()) == 1
