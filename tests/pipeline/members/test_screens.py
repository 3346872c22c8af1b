"""Real screenshots through the gateway, the frames topic, the vision stage and the match stage."""

import base64
import io
import shutil
import signal
import time
from pathlib import Path

from PIL import Image

from podmate.tools.demo.cast import SCREENSHOT, VOICE_SOURCE
from schemas.domain.screens import FRAMES_GONE_SECONDS, MAX_FRAME_BYTES
from schemas.topics import CONFIGS, EVENTS, FRAMES, REJECTED, SIGNALS
from tests.support.commands import json_lines, refusal, wait_for

EDITOR, MAIL = (Path(__file__).parents[2] / "vision" / name for name in ("editor.jpg", "mail.jpg"))


def showing(team):
    return [screen["observation"] for screen in team.found("screens", status="shared")]


def holding(word, team, member):
    """Every place in which the server keeps or shows it. Other pods' tests may use the same word."""
    server = team.server
    places = {topic: server.records(topic, team.pod) for topic in CONFIGS}
    places[REJECTED] = server.messages(REJECTED, team.pod)
    for db in (server.db, server.mongo.podmate_private):
        for name in db.list_collection_names():
            places[f"{db.name}.{name}"] = [*db[name].find({"pod": {"$in": [team.pod, None]}})]
    places["logs"] = [server.up.out, server.up.err, *(path.read_bytes() for path in server.data.rglob("logs/*"))]
    places["export"] = server.run("export", team.pod).stdout
    places["status"] = member.status()
    return [name for name, held in places.items() if word in str(held).lower()]


def show(image, on):
    shutil.copy(image, on.with_suffix(".new"))
    on.with_suffix(".new").replace(on)


def test_research_fires_once_rearms_and_leaves_no_picture_behind(server, team, pair, tmp_path):
    """One test, so that the other steps use the minute that the first frame takes to go."""
    alice, bob = pair
    server.run("settings", team.pod, "--screen-settle", "1")
    alice.repo.write("cart.py", "total = 1\n")
    alice.run("watch", "--once")
    # A second member's screen falls silent without a word.
    team.api("carol").post("/v1/observations", json={"observation": {"mode": "other"}}).raise_for_status()
    show(SCREENSHOT, on=(monitor := tmp_path / "monitor.jpg"))
    sharing, tail = bob.start("screen", "--send-pictures", "--image", str(monitor)), alice.start("tail", "--json")

    first = wait_for(lambda: [frame for frame in server.records(FRAMES, team.pod) if frame["jpeg"]])[0]
    sent_at, partition = time.monotonic(), server.with_kafka(lambda kafka: _partition(kafka, team.pod))
    segments = server.data / "kafka" / "log" / f"{FRAMES}-{partition}"
    stamp = first["at"].encode()
    on_disk = lambda: any(stamp in _bytes_of(file) for file in segments.glob("*"))  # noqa: E731
    assert Image.open(io.BytesIO(base64.b64decode(first["jpeg"]))).size == (1280, 720)
    assert on_disk() or "PODMATE_KAFKA" in server.env

    assert f"whoever runs {server.url}, and by Google" in sharing.err

    # dave and his agent read what no one is working on, and so for now does bob.
    dave = team.api("dave")

    def dave_reads(topic, origin, source=None):
        body = {"observation": {"mode": "research", "topic": topic, "source": source}, "origin": origin}
        dave.post("/v1/observations", json=body).raise_for_status()

    dave_reads("Zanzibar reorg and layoffs", "screen", "wiki.zanzibar.example")
    dave_reads("zanzibar severance terms", "agent")
    wait_for(lambda: showing(team).count({"mode": "research"}) == 3)
    assert holding("docs.livekit.io", team, alice) == []
    dave.delete("/v1/screen").raise_for_status()

    alice.repo.write("voice/livekit.py", VOICE_SOURCE)
    alice.run("watch", "--once")
    (card,) = wait_for(tail.lines)
    assert (card["kind"], card["path"], card["source"]) == ("research", "voice/livekit.py", "docs.livekit.io")
    assert card["message"].startswith("🤝 bob is researching") and card["voice"].endswith("Worth a quick sync.")
    assert "bob: on screen, researching" in alice.run("status").stdout
    nodes = wait_for(lambda: [node for node in team.found("graph_nodes", kind="feature") if "research" in node["id"]])
    assert [node["name"] for node in nodes] == [card["topic"]]

    show(MAIL, on=monitor)
    wait_for(lambda: showing(team).count({"mode": "other"}) == 2)
    wait_for(lambda: team.found("interventions", status="resolved"))
    show(EDITOR, on=monitor)
    wait_for(lambda: len(tail.lines()) == 2)
    # That process is the vision stage too.
    server.signal("match", signal.SIGKILL)
    show(SCREENSHOT, on=monitor)
    wait_for(lambda: len(tail.lines()) == 3)

    assert holding("zanzibar", team, alice) == []
    assert {EVENTS, SIGNALS, "podmate.screens", "export", "status"} <= {*holding("docs.livekit.io", team, alice)}

    time.sleep(max(sent_at + FRAMES_GONE_SECONDS - time.monotonic(), 0))
    assert first not in server.records(FRAMES, team.pod) and not on_disk()
    wait_for(lambda: team.found("screens", member="carol", status="ended"))
    assert {seen.get("source") for seen in showing(team)} == {"docs.livekit.io", None}
    assert [card["kind"] for card in tail.lines()] == ["research", "screen", "research"]
    assert sharing.stop() == 0
    wait_for(lambda: not team.found("screens", member="bob", status="shared"), seconds=20)

    kept = server.run("export", team.pod).stdout + str(server.dump(team.pod)) + str(server.records(SIGNALS, team.pod))
    assert first["jpeg"][:8] not in kept and "://" not in kept and "Inbox" not in kept
    replayed = server.run("replay", "-", "--speed", "0", "--json", stdin=server.run("export", team.pod).stdout)
    assert [card["message"] for card in json_lines(replayed.stdout)] == [card["message"] for card in tail.lines()]


async def _partition(kafka, pod):
    return kafka.partition_of(pod)


def _bytes_of(file):
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def test_by_default_no_picture_leaves_the_machine(server, team, origin):
    bob = team.join("bob", origin.found().seed)
    sharing = bob.start("screen", "--image", str(EDITOR))
    (seen,) = wait_for(lambda: showing(team))
    assert (seen["mode"], seen["file"].rpartition("/")[2]) == ("editing", "cart.py")
    assert "already sharing" in refusal("screen", "--local", "--image", EDITOR, **bob.options)
    assert "either" in refusal("screen", "--local", "--send-pictures", **bob.options)
    assert sharing.stop() == 0 and "Sent: editing" in sharing.err
    wait_for(lambda: not showing(team), seconds=20)
    assert {frame["jpeg"] for frame in server.records(FRAMES, team.pod)} == {None}
    no_desktop = bob.options | {"env": bob.options["env"] | {"DISPLAY": "", "XDG_SESSION_TYPE": ""}}
    assert "Cannot capture the screen" in refusal("screen", **no_desktop)


def test_a_bad_frame_is_refused_with_its_cause(server, team):
    api, causes = team.api("alice"), set()
    for body, status in (
        (b"", 400),
        (b"%PDF-1.7", 400),
        (EDITOR.read_bytes()[:3000], 400),
        (bytes(MAX_FRAME_BYTES + 1), 413),
    ):
        response = api.post("/v1/frames", content=body)
        assert response.status_code == status
        causes.add(response.json()["error"])
    assert len(causes) == 4 and server.records(FRAMES, team.pod) == []
    assert 429 in (api.post("/v1/frames", content=b"").status_code for _ in range(200))

    offset = server.with_kafka(lambda kafka: kafka.frame(team.pod, "alice", "aa", b"not a picture"))
    wanted = b'"topic":"podmate.frames"', b'"offset":%d,' % offset
    wait_for(lambda: any(all(part in value for part in wanted) for value in server.messages(REJECTED, team.pod)))


def test_an_observation_holds_no_address_and_no_stray_text(team):
    api = team.api("alice")
    for observation in (
        {"mode": "research", "topic": "see https://example.com/x"},
        {"mode": "research", "topic": "Docs", "source": "example.com/private?key=1"},
        {"mode": "research", "topic": "x" * 81},
        {"mode": "other", "topic": "My bank"},
        {"mode": "editing", "file": "a\nb.py"},
    ):
        assert api.post("/v1/observations", json={"observation": observation}).status_code == 400
