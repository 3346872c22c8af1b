"""What a member, or their agent, is still asked to deal with, and the short ways to answer."""

from connectors.gateway.client import Client
from connectors.gateway.unanswered import waiting_for_me
from tests.agents.calling import call, told
from tests.support.commands import refusal, wait_for


def test_a_card_or_a_task_is_named_by_the_start_of_its_id_or_as_the_only_one(team, pair, collided):
    alice, bob = pair
    assert "changed the same lines" in alice.run("dismiss").stdout
    assert f"Accepted {collided['id']}." in bob.run("accept", collided["id"][:4]).stdout
    assert {one["member"]: one["answer"] for one in team.found("outcomes")} == {"alice": "dismissed", "bob": "accepted"}
    assert "no card waiting" in refusal("accept", **bob.options)

    alice.run("task", "start", "Add a cache"), alice.run("task", "plan", "Translate the manual")
    alice.run("task", "done")
    (planned,) = team.found("tasks", open=True)
    assert planned["text"]["title"] == "Translate the manual"
    assert alice.run("task", "cancel", planned["id"][:3]).stdout.startswith(f"{planned['id']}  Cancelled")


def test_an_agent_hears_of_its_conflict_at_any_call_and_again_when_the_other_side_lands(
    server, team, pair, collided, monkeypatch
):
    alice, bob = pair
    monkeypatch.setenv("PODMATE_HOME", str(bob.home))
    bob.watch()

    def runs_the_tests():
        return told(call(bob.repo.root, "Bash", command="pytest -q"))

    conflict = '- "app.txt": this worktree\'s changes will conflict with '
    assert conflict + 'the work of "alice" on branch "alice".' in wait_for(runs_the_tests)
    assert runs_the_tests() == ""

    alice.repo.commit().git("push", "-q", "origin", "HEAD:main")
    alice.run("watch", "--once")
    assert conflict + "the main branch." in wait_for(runs_the_tests)
    assert runs_the_tests() == ""
    hers, his = (waiting_for_me(Client(server.url, member.token).status()) for member in pair)
    assert (hers, [card.id for card in his]) == ([], [collided["id"]])


def test_check_in_a_joined_checkout_does_not_pass_for_a_look_at_teammates(pair, collided, tmp_path):
    alice, _ = pair
    assert "Teammates' work was not compared" in alice.run("check").stdout
    assert alice.run("check", "--json").stdout == ""
    assert "Teammates" not in alice.run("check", env={"PODMATE_HOME": str(tmp_path / "unjoined")}).stdout
