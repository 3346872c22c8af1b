"""Real clones and sidecars, through the gateway, Kafka and Mongo."""

import os
import signal
import sys
from pathlib import Path

import jsonschema
import pytest

from schemas.topics import EVENTS, INTERVENTIONS, SIGNALS
from tests.support.commands import Background, json_lines, podmate, refusal, wait_for
from tests.support.crowd import send
from tests.support.given import edit, report, reported
from tests.support.repos import numbered

DOCS = Path(__file__).parents[3] / "docs"


def test_one_nudge_for_each_collision_through_a_crash_and_a_rebuild(server, team, pair):
    alice, bob = pair
    server.run("settings", team.pod, "--settle", "1")
    watchers, tail = [alice.watch(), bob.watch()], alice.start("tail", "--json")

    alice.repo.line(10, "hers")
    alice.wait_until_seen("app.txt", [[10, 10]])
    bob.repo.line(11, "his")
    (first,) = wait_for(tail.lines)
    assert (first["severity"], first["path"], first["engineers"]) == ("critical", "app.txt", ["alice", "bob"])
    assert "(alice: line 10; bob: line 11)" in first["message"]

    bob.repo.replace("app.txt", "his", "his\nand more")
    bob.wait_until_seen("app.txt", [[11, 12]])
    assert len(team.found("interventions")) == 1

    # Acknowledged while the worker is frozen, and it dies without having seen it.
    server.signal("decide", signal.SIGSTOP)
    before = len(server.records(SIGNALS, team.pod))
    bob.repo.write("app.txt", numbered())
    wait_for(lambda: len(server.records(SIGNALS, team.pod)) > before)
    killed = server.signal("decide", signal.SIGKILL)
    wait_for(lambda: team.found("interventions", status="resolved"))
    assert server.processes()["decide"] != killed

    server.signal("decide", signal.SIGKILL)
    bob.repo.line(10, "his again")
    wait_for(lambda: len(tail.lines()) > 1)
    bob.repo.replace("app.txt", "again", "again\nand more")
    wait_for(lambda: "bob: lines 10-11" in team.found("interventions")[-1]["message"])

    published = server.records(INTERVENTIONS, team.pod)
    assert len({card["id"] for card in published}) == len(published) == 2
    for listener in (tail, *watchers):
        wait_for(lambda listener=listener: listener.lines() == published)
    assert [card["status"] for card in team.found("interventions")] == ["resolved", "open"]

    bob.run("accept", published[0]["id"]), alice.run("dismiss", published[1]["id"])
    wait_for(lambda: team.found("loops")[0]["log_offset"] == team.found("pods")[0]["log_offset"])
    live = server.dump(team.pod)
    assert {name for name, documents in live.items() if not documents} <= {"screens", "tasks", "mutes", "missed"}
    # The live worker would refill Mongo itself, and hide a rebuild that does nothing.
    server.signal("project", signal.SIGSTOP)
    try:
        server.mongo.drop_database("podmate")
        server.run("rebuild")
        assert server.dump(team.pod) == live
    finally:
        server.signal("project", signal.SIGCONT)


def test_status_graph_and_mongo_show_the_collision_and_its_outcome(team, pair, collided):
    alice, bob = pair
    shown = bob.run("status").stdout
    assert "alice: origin (alice) on alice, 1 changed file, reported just now\n  modified  app.txt  line 10" in shown
    assert f"podmate accept {collided['id']}" in shown

    bob.run("accept", collided["id"])
    assert (bob.status()["interventions"], len(alice.status()["interventions"])) == ([], 1)
    (outcome,) = team.found("outcomes")
    assert (outcome["member"], outcome["answer"], outcome["conflict"]) == ("bob", "accepted", True)

    wait_for(lambda: team.found("loops", **{"steps.4.status": "active"}))
    (graph,) = json_lines(bob.run("graph", "--json").stdout)
    jsonschema.validate(graph, json_lines(podmate("schema", "graph").stdout)[0])
    kinds = {node["id"]: node["kind"] for node in graph["nodes"]}
    assert {(kinds[edge["source"]], edge["kind"], kinds[edge["target"]]) for edge in graph["edges"]} >= {
        ("engineer", "editing", "file"),
        ("file", "touches", "collision"),
        ("engineer", "collides", "collision"),
        ("collision", "warns", "intervention"),
        ("intervention", "learned_from", "engineer"),
        ("engineer", "owns", "file"),
        ("feature", "touches", "file"),
    }
    assert {"outcome", "warns", "collision", "editing"} <= {row["kind"] for row in graph["activity"]}
    assert "100%" in bob.run("graph").stdout


def test_watch_shows_my_nudges_once_in_the_terminal_and_on_the_desktop(team, origin, pair, collided, tmp_path):
    alice, _ = pair
    team.apart()
    carol = team.join("carol", origin.clone("carol"))
    (tmp_path / "bin").mkdir()
    for program in ("notify-send", "osascript"):
        (tmp_path / "bin" / program).write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/notified\n')
        (tmp_path / "bin" / program).chmod(0o755)
    for member in (alice, carol):
        member.options["env"]["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    hers, bystander = alice.watch("--notify"), carol.watch("--notify")
    wait_for(lambda: (tmp_path / "notified").exists())
    assert collided["message"] in hers.out
    assert "already running" in refusal("watch", **alice.options)

    # The laptop is closed and opened again. Only the next collision is news.
    assert hers.stop() == 0
    hers = alice.watch("--notify")
    alice.repo.write("new", "hers"), pair[1].repo.write("new", "his"), pair[1].run("watch", "--once")
    wait_for(lambda: "both added new" in (tmp_path / "notified").read_text())
    assert (tmp_path / "notified").read_text().count("app.txt (") == 1
    assert (collided["message"] in hers.out, bystander.out, len(team.found("interventions"))) == (False, "", 2)


def test_main_moving_reaches_only_its_member(team, origin, pair):
    alice, bob = pair
    alice.watch(), bob.watch()
    hers, his = alice.start("tail", "--json"), bob.start("tail", "--json")
    origin.seed.line(5, "landed"), origin.land()
    alice.repo.line(5, "hers").git("fetch")
    wait_for(hers.lines)
    alice.repo.write("new", "hers"), bob.repo.write("new", "his")
    wait_for(lambda: his.lines() and len(hers.lines()) == 2)
    assert ([card["kind"] for card in hers.lines()], [card["kind"] for card in his.lines()]) == (
        ["main", "file"],
        ["file"],
    )
    assert [collision["kind"] for collision in bob.status()["collisions"]] == ["file"]


def test_a_dry_run_prints_exactly_what_is_then_sent(server, team, pair):
    alice, _ = pair
    alice.repo.line(3, "edit").worktree("agent").write("new", "x")
    printed = json_lines(alice.run("watch", "--dry-run").stdout)
    assert [one["body"]["type"] for one in server.records(SIGNALS, team.pod)] == ["invited", "invited"]
    alice.run("watch", "--once")
    sent = [one["body"]["report"] for one in server.records(SIGNALS, team.pod)[2:]]
    assert [report | {"seq": 0} for report in printed] == [report | {"seq": 0} for report in sent]
    assert json_lines(alice.run("watch", "--dry-run").stdout) == sent


def test_a_worktree_removed_while_nothing_watched_is_withdrawn(team, pair):
    alice, _ = pair
    agent = alice.repo.line(3, "hers").worktree("agent").line(3, "her agent's")
    alice.run("watch", "--once")
    assert wait_for(lambda: team.found("interventions"))[0]["engineers"] == ["alice"]
    alice.repo.git("worktree", "remove", "--force", agent.root)
    alice.run("watch", "--once")
    assert wait_for(lambda: team.found("engineer_states", status="removed"))[0]["checkout"] == "agent"


def test_every_record_matches_its_published_schema(server, team, collided):
    wait_for(lambda: server.records(INTERVENTIONS, team.pod))
    for topic, name in ((SIGNALS, "signal"), (EVENTS, "event"), (INTERVENTIONS, "intervention")):
        schema = json_lines(podmate("schema", name).stdout)[0]
        validator = jsonschema.Draft202012Validator(schema)
        assert {validator.is_valid(record) for record in server.records(topic, team.pod)} == {True}
        assert not validator.is_valid({"pod": team.pod})


def test_the_subscriber_in_the_docs_prints_live_interventions_and_no_replayed_one(server, team, collided, tmp_path):
    example = DOCS / "examples" / "subscribe.py"
    assert example.read_text() in (DOCS / "guides" / "data.md").read_text()

    async def beside(kafka):
        names = (f"{team.pod}-{number}" for number in range(1_000))
        return next(name for name in names if kafka.partition_of(name) == kafka.partition_of(team.pod))

    copy = server.with_kafka(beside)
    server.run("replay", "-", "--pod", copy, "--speed", "0", stdin=server.run("export", team.pod).stdout)
    # The replay's card is before this one in their partition, and so has been read by the time that this is printed.
    send(team, [reported(name, report(1, edit(1, name, "later.py"))) for name in ("alice", "bob")])
    login = [str(server.data / "credentials/kafka-reader.conf")] if server.addresses.kafka_login else []
    team.running.append(Background(tmp_path, sys.executable, str(example), server.addresses.kafka, *login))
    wait_for(lambda: f'{team.pod} critical "alice and bob changed the same lines of later.py' in team.running[-1].out)
    assert f'{team.pod} critical "{collided["message"]}"' in team.running[-1].out
    assert copy not in team.running[-1].out


@pytest.mark.long
def test_the_demo_plays_every_beat(server):
    story = server.run("demo", "--exit").stdout
    assert story.count("Git will conflict.") == 3
    assert "Seen before: alice owns this file." in story
    assert "while alice edits livekit.py" in story and "duplicates alice's task" in story
    assert story.endswith("Every beat happened.\n")
