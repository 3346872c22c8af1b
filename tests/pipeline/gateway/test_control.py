"""Mutes, pausing, leaving and stale reports, as a member meets them."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from podmate.settings import SELF
from schemas import signals
from schemas.codec import encode, plain
from schemas.signals import Signal
from schemas.topics import INTERVENTIONS, SIGNALS
from tests.agents.calling import mcp_agent, read
from tests.support.commands import Background, json_lines, refusal, wait_for
from tests.support.given import edit, hashed, report
from tests.support.repos import Origin, numbered

PICTURE = Path(__file__).parents[2] / "vision/editor.jpg"


def working(team):
    return sorted(state["member"] for state in team.found("engineer_states", status="active"))


def test_a_mute_hides_a_conflict_from_me_everywhere_until_it_is_undone(team, pair, monkeypatch):
    alice, bob = pair
    monkeypatch.setenv("PODMATE_HOME", str(alice.home))
    said = alice.run("mute", "--path", "app.txt", "--teammate", "bob", "--for", "2h").stdout
    assert "Muted the path app.txt in origin for 2 hours" in said
    assert "the teammate bob" in alice.run("mute").stdout and bob.run("mute", "--list").stdout == "Nothing is muted.\n"
    hers, his = alice.watch(), bob.watch()
    for member in pair:
        member.repo.line(10, member.name)
    wait_for(his.lines)
    wait_for(lambda: team.found("interventions"))
    assert (alice.status()["interventions"], len(alice.status()["collisions"])) == ([], 1)
    assert read(alice.repo, "app.txt") == ""

    alice.run("unmute", "bob")
    assert (hers.lines(), alice.status()["interventions"]) == ([], [])
    alice.run("unmute", json_lines(alice.run("mute", "--json").stdout)[0]["id"])
    assert wait_for(hers.lines) == his.lines()
    wait_for(lambda: "bob" in read(alice.repo, "app.txt"))


def test_a_mute_that_makes_no_sense_is_refused(pair):
    options = pair[0].options
    assert "teammates (bob)" in refusal("mute", "--teammate", "bbo", **options)
    assert "which has alice" in refusal("mute", "--worktree", "nowhere", **options)
    assert "not a length of time" in refusal("mute", "--path", "x", "--for", "2 moons", **options)
    assert "no mute called abc" in refusal("unmute", "abc", **options)


def test_a_pause_withdraws_work_and_screen_and_nothing_is_sent_until_resuming(server, team, pair, collided):
    alice, bob = pair
    sidecar = alice.watch()
    alice.start("screen", "--image", str(PICTURE), "--monitor=1")
    wait_for(lambda: team.found("screens", status="shared"))

    assert "withdrawn" in alice.run("pause", "--for", "3h").stdout
    assert (working(team), team.found("screens", status="shared")) == (["bob"], [])
    status = bob.run("status").stdout
    assert "No collisions" in status and "alice has paused sharing for another 3 hours" in status
    assert "app.txt" not in status.partition("No collisions")[2]

    alice.repo.write("while-paused.txt", "x")
    wait_for(lambda: b"while-paused" in b"".join(path.read_bytes() for path in alice.home.rglob("worked/*.json")))
    other_device = team.api("alice")
    assert other_device.post("/v1/observations", json={"observation": {"mode": "other"}}).status_code == 423
    assert alice.run("watch", "--dry-run").stdout == ""
    assert b"while-paused" not in b"".join(server.messages(SIGNALS, team.pod))

    alice.run("resume")
    wait_for(lambda: team.found("observations", path="while-paused.txt") and team.found("screens", status="shared"))
    assert [card["id"] for card in bob.status()["interventions"]] == [collided["id"]]
    assert len(server.records(INTERVENTIONS, team.pod)) == 1

    other_device.post("/v1/pause", json={"seconds": 2})
    assert working(team) == ["bob"]
    wait_for(lambda: working(team) == ["alice", "bob"])

    # Paused from elsewhere, the sidecar is refused, and asks until the pause has ended.
    other_device.post("/v1/pause")
    alice.repo.write("refused.txt", "x")
    wait_for(lambda: "You have paused" in sidecar.err)
    other_device.delete("/v1/pause")
    wait_for(lambda: team.found("observations", path="refused.txt") and team.found("screens", status="shared"))


@pytest.mark.skipif(not Path("/proc/self/cwd").exists(), reason="needs /proc")
def test_one_sidecar_follows_repositories_as_they_join_and_leave_and_holds_nothing_in_them(team, origin, tmp_path):
    first = origin.found().clone("first")
    (tmp_path / "other").mkdir()
    second = Origin(tmp_path / "other").found().clone("second")
    alice, url = team.join("alice", first), team.invite("alice")
    agent = first.worktree("agent").line(3, "x")
    sidecar = Background(tmp_path, *SELF, "watch", "--all", "--no-notify", **alice.options | {"cwd": agent.root})
    team.running.append(sidecar)
    alice.run("join", url, cwd=second.root)

    def checkouts():
        return sorted(state["checkout"] for state in team.found("engineer_states", status="active"))

    def holds_nothing():
        process = Path("/proc", str(sidecar.process.pid))
        held = [os.path.realpath(link) for link in (process / "cwd", *(process / "fd").iterdir())]
        return not any(path.startswith(str(agent.root)) for path in held)

    wait_for(lambda: checkouts() == ["agent", "first", "second"])
    wait_for(holds_nothing)
    assert "already running" in refusal("watch", **alice.options)
    alice.run("leave")
    wait_for(lambda: checkouts() == ["second"])
    second.line(4, "goes on")
    wait_for(lambda: team.found("observations", current=True))
    assert (sidecar.stop(), checkouts()) == (0, ["second"])


def test_join_says_what_is_shared_with_whom_and_for_how_long(server, team, origin):
    alice = team.join("alice", origin.found().clone("alice"))
    said = alice.run("join", team.invite("bob"), env={"PODMATE_HOME": str(origin.folder / "bob-home")}).stdout
    assert all(part in said for part in ("Never your source", "members (alice)", server.url, "7 days", "for good"))


def test_a_teammate_who_went_silent_is_never_taken_for_clear(server, team, origin, monkeypatch):
    bob = team.join("bob", origin.found({"app.txt": numbered(), "b.txt": numbered()}).clone("bob"))
    alice = team.join("alice", origin.clone("alice").line(3, "hers"))
    (sent,) = json_lines(alice.run("watch", "--dry-run").stdout)
    then = datetime.now(UTC) - timedelta(days=3, hours=1)
    sent["work"]["checkout"]["fetched_at"] = (then - timedelta(days=2)).isoformat()
    old = encode(Signal(pod=team.pod, at=then, body=signals.Reported("alice", hashed("alice"), sent)))
    server.with_kafka(lambda kafka: kafka.send(SIGNALS, kafka.partition_of(team.pod), team.pod, old))
    bob.watch()
    wait_for(lambda: working(team) == ["alice", "bob"])

    status = bob.run("status").stdout
    assert "could go unseen:\n  alice last reported 3 days ago" in status
    assert "origin/main fetched 5 days ago" in status and "origin/main fetched within the hour" in status

    monkeypatch.setenv("PODMATE_HOME", str(bob.home))
    assert '"alice" last reported 3 days ago' in wait_for(lambda: read(bob.repo, "b.txt"))
    assert read(bob.repo, "b.txt") == ""
    assert "(reported 3 days ago; their main branch was fetched 5 days ago)" in read(bob.repo, "app.txt")

    with mcp_agent(bob.repo.root) as agent:
        found = agent("who_is_working", paths=["b.txt"])
    assert (found["clear"], "stopped reporting" in found["message"]) == ([], True)
    assert [(one["reported"], one["main"]) for one in found["out_of_date"]] == [("3 days ago", "fetched 5 days ago")]


def test_a_gateway_that_has_taken_reports_refuses_the_first_one_after_a_pause(team):
    api = team.api("alice")

    def status_of(seq):
        return api.post("/v1/reports", json=plain(report(seq, edit(1, seq)))).status_code

    assert [status_of(1), status_of(2)] == [202, 202]
    assert (api.post("/v1/pause").status_code, status_of(3)) == (200, 423)
    assert (api.delete("/v1/pause").status_code, status_of(4)) == (200, 202)


def test_a_heartbeat_after_saves_still_shows_that_the_workspace_is_there(team):
    api = team.api("alice")

    def heard_after(seq):
        api.post("/v1/reports", json=plain(report(seq, edit(1, "x", f"{seq}.py")))).raise_for_status()
        wait_for(lambda: team.found("observations", path=f"{seq}.py"))
        return datetime.fromisoformat(api.get("/v1/status").json()["workspaces"][0]["reported_at"])

    assert heard_after(1) < heard_after(2) < heard_after(2)
