"""A member sees and writes only their own pod, only as themselves, and only until revoked: on every route."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from starlette.exceptions import HTTPException

from podmate.server.gateway import limits
from podmate.server.gateway.operations import Stream
from podmate.server.gateway.routes.table import OPERATIONS
from schemas.codec import plain
from schemas.topics import FRAMES
from tests.support.commands import wait_for
from tests.support.given import edit, hashed, report
from tests.support.servers import Team

GUARDED = [one.route.split() for one in OPERATIONS if not one.public]
STREAMS = [one.route.split()[1] for one in OPERATIONS if isinstance(one.gives, Stream)]
SECRET = "secret"


def work(seq, text, path=f"{SECRET}.py"):
    return plain(report(seq, edit(1, text, path), branch=f"{SECRET}-branch"))


@pytest.fixture
def busy(team):
    """Alice's client, and the id of one of everything in her pod. All its texts hold the secret."""
    alice, bob = team.api("alice"), team.api("bob")
    for api, text in ((alice, "hers"), (bob, "his")):
        api.post("/v1/reports", json=work(1, text)).raise_for_status()
    card = wait_for(lambda: team.found("interventions"))[0]["id"]
    alice.post(f"/v1/interventions/{card}/outcome", json={"answer": "accepted"}).raise_for_status()
    alice.post("/v1/mutes", json={"scope": {"kind": "path", "value": f"{SECRET}/"}}).raise_for_status()
    alice.post("/v1/observations", json={"observation": {"mode": "editing", "file": f"{SECRET}.rs"}}).raise_for_status()
    task = alice.post("/v1/tasks/plan", json={"title": f"Rewrite the {SECRET} importer"}).json()["task"]["id"]
    ids = {name: wait_for(lambda name=name: team.found(name))[0]["id"] for name in ("lessons", "mutes")}
    wait_for(lambda: team.found("screens"))
    return alice, ids | {"interventions": card, "tasks": task}


def attempts(team, ids):
    """A request that would work for alice, for each route, naming her and her pod wherever a name could be put."""
    claims = {"pod": team.pod, "member": "alice", "device": hashed("alice")}
    bodies = {
        "invites": {},
        "reports": work(9, "hers", "other.py") | {"work": None},
        "neighbours": {"marks": [hashed("shop")], "paths": ["."]},
        "outcome": {"answer": "dismissed"},
        "diff": {"key": bytes(range(32)).hex()},
        "mutes": {"scope": {"kind": "path", "value": "x"}},
        "observations": {"observation": {"mode": "other"}},
        "verdict": {"verdict": "distinct", "reason": "So"},
    }
    for method, path in sorted(GUARDED, key=lambda route: route[1] == "/v1/device"):
        if path not in STREAMS or method != "GET":
            body = bodies.get(path.rpartition("/")[2], {"title": "Rewrite the importer"}) | claims
            filled = path.replace("{question}", "files").replace("{id}", ids.get(path.split("/")[2], ""))
            yield method, path, {"url": filled, "json": body, "params": claims | {"about": ids["interventions"]}}


@pytest.mark.parametrize("authorization", [{}, {"Authorization": "Bearer pm_guess"}, {"Authorization": "Basic x"}])
def test_every_members_route_needs_a_token(server, authorization):
    with httpx.Client(base_url=server.url, headers=authorization, trust_env=False) as api:
        assert {api.request(method, path).status_code for method, path in GUARDED} == {401}


def test_a_namesake_in_another_pod_reads_and_changes_nothing(server, team, busy, tmp_path):
    alice, ids = busy
    stranger = Team(server, tmp_path).api("alice")
    wait_for(lambda: team.found("loops", log_offset=team.found("pods")[0]["log_offset"]))
    before = server.dump(team.pod)
    with ExitStack() as stack:
        streams = [stack.enter_context(stranger.stream("GET", path, params={"pod": team.pod})) for path in STREAMS]
        for method, path, request in attempts(team, ids):
            response = stranger.request(method, **request)
            assert SECRET not in response.text and team.pod not in response.text, path
            names_one = re.search("{id|{question", path)
            assert response.status_code == 404 if names_one else response.status_code < 500, path
        # Its last request revoked its token, which ends them.
        assert not any(SECRET in stream.read().decode() for stream in streams)
    assert server.dump(team.pod) == before
    assert not server.records(FRAMES, team.pod)
    assert SECRET in alice.get("/v1/status").text and SECRET not in alice.get("/metrics").text


def test_a_teammate_cannot_act_as_me(server, team, busy):
    alice, ids = busy

    def hers():
        names = ("engineer_states", "observations", "outcomes", "mutes", "screens", "tasks")
        return [team.found(name, member="alice") for name in names], team.found("pods", **{"paused.member": "alice"})

    before, carol = hers(), team.api("carol")
    refused = set()
    for method, path, request in attempts(team, ids):
        if carol.request(method, **request).status_code in (403, 404):
            refused.add(path)
    # Once this shows, so does all that came before it.
    server.run("settings", team.pod, "--quiet-days", 3)
    assert hers() == before
    assert refused >= {"/v1/invites", "/v1/interventions/{id}/outcome", "/v1/mutes/{id}"}
    assert refused >= {f"/v1/tasks/{{id}}/{step}" for step in ("start", "verdict", "done", "cancel")}
    assert alice.get("/v1/status").status_code == 200


def test_revoking_ends_every_open_stream_before_it_says_anything_more(server, team):
    alice, bob = team.api("alice"), team.api("bob")
    with ExitStack() as stack:
        streams = [stack.enter_context(bob.stream("GET", path)) for path in STREAMS]
        server.run("revoke", team.pod, "bob")
        alice.post("/v1/reports", json=work(1, "after")).raise_for_status()
        assert not any(SECRET in stream.read().decode() for stream in streams)
    assert {bob.request(method, path).status_code for method, path in GUARDED} == {401}


def test_a_flood_is_refused_and_holds_up_no_teammate(server, team):
    alice, bob = team.api("alice"), team.api("bob")
    frame = {"content": b"not a picture"}
    with ThreadPoolExecutor(4) as pool:
        refusals = [
            one for one in pool.map(lambda _: alice.post("/v1/frames", **frame), range(60)) if one.status_code == 429
        ]
    assert "the limit is 2 a second" in refusals[0].json()["error"] and int(refusals[0].headers["retry-after"]) >= 1
    assert bob.post("/v1/frames", **frame).status_code == 400


def test_the_pace_allows_a_burst_and_then_so_many_a_second(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    pace = limits.Limits().requests

    def allowed(caller):
        for count in range(10_000):
            try:
                pace.count(caller)
            except HTTPException:
                return count
        return None

    assert (allowed("one"), allowed("one"), allowed("two")) == (1_000, 0, 1_000)
    now[0] += 2
    assert allowed("one") == 200


def test_a_device_has_only_so_many_streams(team):
    with httpx.Client(
        base_url=team.server.url, headers=team.api("alice").headers, limits=httpx.Limits(), trust_env=False
    ) as api:
        with ExitStack() as stack:
            opened = [
                stack.enter_context(api.stream("GET", "/v1/interventions")) for _ in range(limits.MAX_STREAMS + 5)
            ]
            assert (opened[limits.MAX_STREAMS - 1].status_code, opened[-1].status_code) == (200, 429)

        def can_open():
            with api.stream("GET", "/v1/interventions") as stream:
                return stream.status_code == 200

        wait_for(can_open)


def test_escape_sequences_in_names_reach_no_terminal(server, team, pair):
    alice, odd = pair[0], "\x1b]0;x\x07\x1b[2J\x9b\u202e"
    joining = {"invite": team.invite("carol").partition("#")[2], "device_name": odd}
    token = httpx.post(f"{server.url}/v1/join", json=joining, trust_env=False).json()["token"]
    carol, bob = team.api("carol"), team.api("bob")
    carol.headers["Authorization"] = f"Bearer {token}"
    for api, text in ((carol, "one"), (bob, "two")):
        api.post(
            "/v1/reports", json=plain(report(1, edit(1, text, f"a{odd}.py", odd), branch=odd, repo=odd, workspace=odd))
        )
    carol.post("/v1/tasks/start", json={"title": f"Paint {odd} red"}).raise_for_status()
    card = wait_for(lambda: team.found("interventions"))[0]["id"]
    carol.post(f"/v1/interventions/{card}/outcome", json={"answer": "accepted"}).raise_for_status()
    tail = alice.start("tail")
    printed = [alice.run(*command.split()).stdout for command in ("status", "graph", "lessons", "task list")]
    printed += [server.run("devices", team.pod).stdout, wait_for(lambda: "Next:" in tail.out and tail.out)]
    for text in printed:
        assert "\\x1b" in text and not re.search("[\x1b\x07\x9b\u202e]", text)
    as_json = [alice.run("status", "--json").stdout, server.run("export", team.pod).stdout, bob.get("/v1/status").text]
    for text in as_json:
        assert "\\u009b\\u202e" in text and not re.search("[\x1b\x07\x9b\u202e]", text)
    assert json.loads(as_json[0])["collisions"][0]["path"] == f"a{odd}.py"
