import json
import secrets

from schemas.codec import plain
from schemas.fields import MAX_BODY_BYTES, MAX_FILES
from schemas.topics import SIGNALS
from tests.support.commands import json_lines, refusal, wait_for
from tests.support.given import edit, report
from tests.support.repos import Origin
from tests.support.servers import Member


def valid(**changes):
    return json.loads(json.dumps(plain(report(1, edit(1, "x"))))) | changes


def with_file(**changes):
    body = valid()
    body["work"]["changes"]["files"][0] |= changes
    return body


def with_files(paths):
    body = valid()
    body["work"]["changes"]["files"] = [{"path": path, "status": "deleted"} for path in paths]
    return body


def test_a_report_is_in_kafka_when_acknowledged_and_only_as_its_sender(server, team):
    team.invite("bob")
    response = team.api("alice").post("/v1/reports", json=valid(member="bob", pod="other", source="smuggled"))
    assert response.status_code == 202
    stored = json.loads(server.messages(SIGNALS, team.pod)[response.json()["position"]])
    assert (stored["pod"], stored["body"]["member"], stored["body"]["report"]) == (team.pod, "alice", valid())


def test_a_bad_report_gets_a_4xx_that_names_the_field_or_limit(server, team):
    backwards = {"start": 5, "end": 1, "new_start": 1, "new_end": 1, "digest": "ab"}
    cases = [
        (b"{", 400, "not JSON"),
        (b"\xff", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"[]", 400, "Expected `object`"),
        ({"workspace": "abcdef12", "work": None}, 400, "`seq`"),
        (valid(seq="1"), 400, "$.seq"),
        (valid(seq=2**60), 400, "$.seq"),
        (valid(workspace="../bob"), 400, "$.workspace"),
        (valid(v=2), 400, "version 2"),
        (valid(v="1"), 400, "$.v"),
        (with_file(status="private words"), 400, "Invalid enum value - at `$.work.changes.files[0].status`"),
        (with_file(path=""), 400, "files[0].path"),
        (with_file(path="a\0b"), 400, "files[0].path"),
        (with_file(path="/etc/passwd"), 400, "files[0].path"),
        (with_file(hunks=[backwards]), 400, "ends before it starts"),
        (with_files(["a", "a"]), 400, "names a path twice"),
        (with_files(map(str, range(MAX_FILES + 1))), 400, f"<= {MAX_FILES}"),
        (b" " * (MAX_BODY_BYTES + 1), 413, f"{MAX_BODY_BYTES:,} bytes"),
        (iter([b" " * 2**20] * 9), 413, f"{MAX_BODY_BYTES:,} bytes"),
    ]
    api = team.api("alice")
    for body, status, named in cases:
        response = api.post("/v1/reports", **{"json" if isinstance(body, dict) else "content": body})
        assert (response.status_code, named in response.json()["error"]) == (status, True), response.text
    assert len(server.records(SIGNALS, team.pod)) == 1


def test_a_token_is_stored_only_hashed_and_only_outside_the_checkout(server, team, pair, collided):
    alice, _ = pair
    token = alice.token.encode()
    private = server.mongo.podmate_private
    assert token not in str([list(private[name].find()) for name in private.list_collection_names()]).encode()
    files = [path for folder in (alice.repo.root, server.data / "logs") for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if token in path.read_bytes()]
    assert token not in b"".join(server.messages(SIGNALS, team.pod))
    assert [path.stat().st_mode & 0o777 for path in alice.home.rglob("link.json")] == [0o600]


def test_an_invite_serves_one_device_and_all_its_repositories(server, team, origin, tmp_path):
    (tmp_path / "second").mkdir()
    url, first = team.invite("alice"), Member(team, "alice", origin.found().clone("alice"))
    second = Member(team, "alice", Origin(tmp_path / "second").found().seed)
    for member in (first, second):
        member.run("join", url), member.run("watch", "--once")
    assert "unknown, used or expired" in refusal("join", url, **Member(team, "thief", origin.clone("thief")).options)
    assert len(json_lines(server.run("devices", team.pod, "--json").stdout)) == 1

    second.run("leave")
    wait_for(lambda: team.found("engineer_states", status="removed"))
    assert [workspace["checkout"] for workspace in first.status()["workspaces"]] == ["alice"]
    first.run("leave")
    assert "has joined no pod" in first.run("status").stdout and "has not joined" in refusal("page", **first.options)
    assert "revoked" in server.run("devices", team.pod).stdout


def test_an_expired_invite_is_refused(server, team, origin):
    url = team.invite("alice")
    server.mongo.podmate_private.invites.update_one({"pod": team.pod}, {"$currentDate": {"expires_at": True}})
    assert "unknown, used or expired" in refusal("join", url, cwd=origin.found().seed.root)


def test_joining_again_does_not_collide_with_ones_own_earlier_work(team, pair):
    alice, _ = pair
    alice.repo.line(5, "before"), alice.run("watch", "--once")
    alice.run("join", team.invite("alicia"))
    alice.repo.replace("app.txt", "before", "after"), alice.run("watch", "--once")
    wait_for(lambda: team.found("observations", member="alicia"))
    assert team.found("collisions") == []


def test_revoking_cuts_off_a_device_and_withdraws_its_work(server, team, pair, collided):
    alice, bob = pair
    tail, sidecar = bob.start("tail", "--json"), bob.watch()
    wait_for(tail.lines)
    unused = team.invite("bob")
    assert "1 device and 1 unused invite" in server.run("revoke", team.pod, "bob").stdout
    assert "revoked" in refusal("status", **bob.options)
    assert (tail.process.wait(60), sidecar.process.wait(60)) == (2, 2)
    assert "unknown, used or expired" in refusal("join", unused, **bob.options)
    assert [workspace["member"] for workspace in alice.status()["workspaces"]] == ["alice"]
    assert alice.status()["unseen"] == [] and "bob: not reporting" not in alice.run("status").stdout
    team.api("bob").close()
    assert [(one["member"], one["why"]) for one in alice.status()["unseen"]] == [("bob", "absent")]


def test_an_invite_says_when_it_creates_the_pod(server, team):
    said = [server.run("invite", team.pod, name).stderr for name in ("alice", "bob")]
    assert [f"Created the pod {team.pod}." in one for one in said] == [True, False]


def test_mistakes_get_one_sentence(server, team, pair, tmp_path):
    alice, _ = pair
    assert "not inside a git checkout" in refusal("join", team.invite("carol"), cwd=tmp_path)
    for url in ("nonsense", server.url, "http://[/join#x", "ftp://localhost/join#x", "http://localhost:99999/join#x"):
        assert "not an invite" in refusal("join", url, **alice.options)
    assert "no card with that id" in refusal("accept", secrets.token_hex(8), **alice.options)
    assert "not a card's id" in refusal("dismiss", "../status", **alice.options)
    assert "cannot be a pod" in refusal("invite", "a/b", "alice", env=server.env)
    assert "cannot be a member" in refusal("invite", team.pod, "bob\n", env=server.env)
    for command in ("export", "settings", "devices"):
        assert "no pod called" in refusal(command, "never-made", env=server.env)
    assert "no member called" in refusal("revoke", team.pod, "nobody", env=server.env)
    assert "podmate up" in refusal("invite", "pod", "alice")
    assert "host:port" in refusal("rebuild", env=server.env | {"PODMATE_KAFKA": "127.0.0.1:abc"})


def test_the_longest_paths_hold_up_no_one(server, team):
    paths = [f"{number}" + "語" * 4_090 for number in range(200)]
    for name in ("alice", "bob"):
        body = valid(**plain(report(1, *(edit(1, name, path) for path in paths))))
        position = team.api(name).post("/v1/reports", json=body).raise_for_status().json()["position"]
    (pod,) = wait_for(lambda: team.found("pods", position=position))
    wait_for(lambda: team.found("loops", log_offset=pod["log_offset"]))
    assert server.db.interventions.count_documents({"pod": team.pod}) == 200


def test_joining_anew_stops_the_sidecar_and_withdraws_its_work(team, pair):
    alice, _ = pair
    sidecar = alice.watch()
    wait_for(lambda: team.found("engineer_states", status="active"))
    assert "Joined" in alice.run("join", team.invite("alice")).stdout
    assert sidecar.process.wait(60) == 0
    wait_for(lambda: team.found("engineer_states", status="revoked"))
