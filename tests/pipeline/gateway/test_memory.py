"""Lessons, the graph and its four questions, on real Kafka and Mongo."""

import bson
from pymongo import AsyncMongoClient

from projections.worker import drawing
from schemas import signals
from tests.support.commands import json_lines, refusal, wait_for
from tests.support.crowd import crowd, send
from tests.support.given import edit, report, reported
from tests.support.servers import Team


def repeats(start, count, path="app.py", line=10):
    """With a settle time of 0, each of these is a new episode."""
    for seq in range(start, start + 2 * count, 2):
        yield reported("bob", report(seq))
        yield reported("bob", report(seq + 1, edit(line, seq, path, "total")))


def started(team, *paths):
    api = team.api("bob")
    hers = report(1, *(edit(10, "hers", path, "total") for path in paths or ["app.py"]))
    send(team, [signals.Invited("alice"), signals.Configured(settle_seconds=0), reported("alice", hers)])
    return api


def test_an_answer_is_not_credited_with_what_a_teammates_taught(pair, collided):
    alice, bob = pair
    assert "owns" in bob.run("accept", collided["id"]).stdout
    said = alice.run("dismiss", collided["id"]).stdout
    assert "Learned: Stay quiet" in said and "owns" not in said


def test_a_lesson_is_learned_asked_about_listed_and_forgotten(team, pair, collided):
    alice, bob = pair
    assert "must be a member" in refusal("accept", collided["id"], "--owner", "nobody", **bob.options)
    assert "Learned: bob owns app.txt" in bob.run("accept", collided["id"], "--owner", "bob").stdout

    def ask(*question):
        return json_lines(alice.run("graph", *question, "--json").stdout)

    assert [node["name"] for node in wait_for(lambda: ask("owner", collided["id"]))] == ["bob"]
    (risk,) = ask("risks")
    assert [node["name"] for node in ask("files", risk["id"])] == ["app.txt"]
    assert [node["refs"] for node in ask("intervention", collided["episode"])] == [[collided["id"]]]
    assert ask("files", collided["id"]) == ask("files", risk["id"])
    assert "no engineer by that name" in refusal("graph", "risks", "nobody", **alice.options)
    assert "Say which one" in refusal("graph", "files", **alice.options)
    assert [(one["path"], one["owner"]) for one in team.found("team_model")[0]["ownership"]] == [("app.txt", "bob")]

    (lesson,) = json_lines(alice.run("lessons", "--json").stdout)
    assert (lesson["intervention"], lesson["member"]) == (collided["id"], "bob")
    alice.run("forget", lesson["id"])
    wait_for(lambda: not team.found("graph_edges", kind={"$in": ["learned_from", "owns"]}))
    assert (team.found("team_model")[0]["ownership"], len(team.found("outcomes"))) == ([], 1)
    assert "no lesson in force" in refusal("forget", lesson["id"], **alice.options)


def test_repeats_collapse_and_every_learned_edge_has_its_outcome(team):
    api = started(team)
    send(team, repeats(1, 2))
    first, second = team.found("interventions")
    assert "learned_from" not in {edge["kind"] for edge in api.get("/v1/graph").json()["edges"]}
    send(team, [signals.Answered("bob", first["id"], "accepted"), *repeats(5, 1)])

    graph = api.get("/v1/graph").json()
    nodes = {node["kind"]: node for node in graph["nodes"]}
    assert [node["kind"] for node in graph["nodes"]].count("collision") == 1
    assert (nodes["collision"]["label"], len(nodes["intervention"]["refs"])) == (
        "will conflict \N{MULTIPLICATION SIGN}3",
        3,
    )
    assert set(nodes) == {"engineer", "feature", "file", "collision", "intervention"}
    assert {edge["kind"] for edge in graph["edges"]} == {
        "owns",
        "editing",
        "touches",
        "collides",
        "warns",
        "learned_from",
    }
    assert all(node["summary"].endswith(".") for node in graph["nodes"])
    (learned,) = (edge for edge in graph["edges"] if edge["kind"] == "learned_from")
    assert team.found("outcomes", intervention=learned["evidence"]["intervention"], answer="accepted", real=True)
    assert api.get("/v1/graph/owner", params={"about": second["id"]}).json() == []
    assert {row["nodeId"] for row in graph["activity"]} <= {node["id"] for node in graph["nodes"]}
    assert [metric["value"] for metric in graph["metrics"]] == ["1", "1", "100%", "3"]
    assert len(team.found("graph_nodes")) == len(graph["nodes"])


def test_staying_quiet_is_on_record_and_in_the_activity_stream(team):
    api = started(team)
    send(team, repeats(1, 1, line=14))
    send(team, [signals.Answered("bob", team.found("interventions")[0]["id"], "dismissed"), *repeats(3, 1, line=14)])
    graph = api.get("/v1/graph").json()
    assert graph["activity"][0]["label"] == "Podmate stayed quiet about app.py"
    assert graph["story"]["did"] == "Stayed quiet, because bob dismissed this warning before."
    assert (len(team.found("interventions")), len(team.found("collisions", severity="warn"))) == (1, 2)
    assert not {"learned_from", "owns"} & {edge["kind"] for edge in graph["edges"]}


def test_noise_gets_no_file_node_but_its_collision_stays(team):
    api = started(team, "app.py", "Untitled-1", "https://example.com/x")
    send(team, repeats(1, 1, "Untitled-1"))
    nodes = api.get("/v1/graph").json()["nodes"]
    assert [node["name"] for node in nodes if node["kind"] == "file"] == ["app.py"]
    assert [node["name"] for node in nodes if node["kind"] == "collision"] == ["alice and bob in Untitled-1"]


def test_modes_and_risks_in_a_large_pod(server, team, tmp_path):
    crowd(team, 30, 300), crowd(Team(server, tmp_path), 4, 8)
    api = team.api("engineer-00")
    sizes = {
        mode: api.get("/v1/graph", params={"mode": mode}).json()["nodes"] for mode in ("risk", "learning", "whole")
    }
    assert len(sizes["risk"]) <= 20 < len(sizes["learning"]) < 300 < len(sizes["whole"])
    risks = api.get("/v1/graph/risks", params={"about": "engineer-01"}).json()
    assert [node["name"] for node in risks] == ["engineer-00 and engineer-01 in src/shared/payment_gateway_0.py"]
    assert api.get("/v1/graph", params={"mode": "x"}).status_code == 400


def test_documents_and_the_work_of_drawing_do_not_grow_with_history(server, team):
    started(team)

    def measure():
        def scanned():
            counters = server.mongo.admin.command("serverStatus")["metrics"]["queryExecutor"]
            return counters["scanned"] + counters["scannedObjects"]

        async def draw(kafka):
            async with AsyncMongoClient(server.addresses.mongo, tz_aware=True) as mongo:
                before = scanned()
                await drawing.derive(mongo.podmate, team.pod, 0)
                return scanned() - before

        size = sum(len(bson.encode(team.found(name)[0])) for name in ("graphs", "loops", "activity", "team_model"))
        return size, min(server.with_kafka(draw) for _ in range(3))

    send(team, repeats(1, 60))
    size, work = measure()
    send(team, repeats(121, 300))
    assert len(team.found("interventions")) == 360
    later_size, later_work = measure()
    assert later_size < size * 1.05
    assert later_work < work * 1.2


def test_a_member_invites_newcomers_and_their_own_devices_but_never_a_teammate(server, team):
    alice, bob = team.api("alice"), team.api("bob")
    team.invite("not-joined-yet")

    def invite(api, member):
        return api.post("/v1/invites", json={"member": member})

    url = invite(alice, "dana").json()["url"]
    asked = [(alice, "alice"), (alice, "dana"), (alice, "bob"), (alice, "not-joined-yet"), (bob, "dana"), (bob, "<b>")]
    assert [invite(*one).status_code for one in asked] == [201, 201, 403, 403, 403, 400]
    assert invite(alice, "BOB").status_code == 403
    spare = {"invite": invite(alice, "dana").json()["url"].partition("#")[2], "device_name": "x"}
    joining = {"invite": url.partition("#")[2], "device_name": "x"}
    assert bob.post("/v1/join", json=joining | {"client": "browser"}).json()["key"] == ""
    assert bob.post("/v1/join", json=joining | {"client": "browser"}).status_code == 403
    assert invite(alice, "dana").status_code == alice.post("/v1/join", json=spare).status_code == 403
    server.run("revoke", team.pod, "alice")
    assert bob.post("/v1/join", json=joining).status_code == 403
