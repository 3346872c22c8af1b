"""Tasks through the command, the gateway, the match stage and its real model."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import json_lines, refusal, wait_for

HERS, HIS = "Let customers reset a forgotten password", "Account recovery for users who lost their login"


def asked(api, how, title, **fields):
    return api.post(f"/v1/tasks/{how}", json={"title": title, **fields}).raise_for_status().json()


@pytest.fixture
def alice(team):
    """Once the model is loaded."""
    api = team.api("alice")
    wait_for(lambda: not asked(api, "check", "Anything")["lexical_only"], seconds=200)
    return api


def test_a_rewording_is_held_judged_shown_and_overridden(server, team, alice, origin):
    hers, bob = asked(alice, "start", HERS)["task"]["id"], team.join("bob", origin.found().seed)
    assert bob.run("task", "check", "Translate the menu into Welsh").stdout == "No other task resembles it.\n"
    (held,) = json_lines(bob.run("task", "start", HIS, "--scope", "By e-mail", "--json", code=1).stdout)
    his = held["task"]["id"]
    assert (held["status"], held["task"]["text"]["title"]) == ("requires_verdict", HIS)
    assert [(match["task"], match["text"]["title"]) for match in held["matches"]] == [(hers, HERS)]

    assert "Not started" in bob.run("task", "verdict", his, "duplicate", "--reason", "Same flow", code=1).stdout
    (card,) = wait_for(lambda: team.found("interventions", severity="critical"))
    assert (card["kind"], card["engineers"], card["to"]) == ("task", ["alice", "bob"], None)
    wait_for(lambda: team.found("graph_nodes", kind="collision", label="duplicate task"))
    graph = alice.get("/v1/graph?mode=risk").json()
    assert {node["name"] for node in graph["nodes"] if node["kind"] == "feature"} == {HERS, HIS}
    assert HERS in graph["story"]["happened"]

    assert "teammate's" in refusal("task", "done", hers, **bob.options)
    assert "Started" in bob.run("task", "start", "--id", his, "--override").stdout
    bob.run("task", "done", his)
    assert [task["id"] for task in json_lines(bob.run("task", "list", "--json").stdout)] == [hers]
    assert "done" in bob.run("task", "list", "--all").stdout

    replayed = server.run("replay", "-", "--speed", "0", "--json", stdin=server.run("export", team.pod).stdout)
    assert [card["cause"] for card in json_lines(replayed.stdout)] == ["similar_task", "duplicate_task"]


def test_of_duplicates_started_at_one_instant_only_one_starts(team, alice):
    members = [alice, team.api("bob"), team.api("carol")]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda api: asked(api, "start", HERS), members))
    assert sorted(answer["status"] for answer in answers) == ["requires_verdict", "requires_verdict", "started"]


def test_with_the_match_agent_away_the_wording_decides(server, team, alice):
    asked(alice, "start", HERS)
    bob = team.api("bob")
    server.signal("match", signal.SIGSTOP)
    try:
        answer = asked(bob, "start", "reset forgotten password for customers")
    finally:
        server.signal("match", signal.SIGCONT)
    assert (answer["status"], answer["lexical_only"]) == ("requires_verdict", True)


def test_odd_titles_get_a_right_answer_or_a_clear_refusal(team, alice):
    for title, status, cause in (
        ("", 400, "no words"),
        (" !? ", 400, "no words"),
        ("x" * 301, 400, "300"),
        ("x" * 100_000, 413, "limit"),
    ):
        response = alice.post("/v1/tasks/start", json={"title": title})
        assert (response.status_code, cause in response.json()["error"]) == (status, True)
    assert alice.post("/v1/tasks/abc/done").status_code == 404
    assert asked(alice, "start", "修复登录页面的密码重置错误")["status"] == "started"
    bob = team.api("bob")
    assert asked(bob, "start", "为订单列表添加导出功能")["status"] == "started"
    assert asked(bob, "start", "修复登录页面密码重置的错误")["status"] == "requires_verdict"
