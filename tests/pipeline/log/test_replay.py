import gzip
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest

from podmate.server.recording import Recording
from schemas.codec import encode
from schemas.errors import PodmateError
from schemas.topics import INTERVENTIONS, SIGNALS
from tests.released.test_released import each_release
from tests.support.commands import json_lines, refusal, wait_for
from tests.support.servers import Team

VARYING = {
    "_id",
    "id",
    "pod",
    "episode",
    "intervention",
    "lesson",
    "replay",
    "log_offset",
    "position",
    "since",
    "at",
    "nodeId",
}


def documented_counts(server, pod):
    """What the manual's aggregations over all pods give, which are plain JSON once their keys are quoted."""
    manual = (Path(__file__).parents[3] / "docs" / "guides" / "data.md").read_text()

    def parsed(text):
        return json.loads(re.sub(r"([$\w]+):", r'"\1":', text))

    live = server.db.pods.distinct("_id", parsed(re.search(r'live = db.pods.distinct\("_id", (.*)\)', manual)[1]))
    found = [
        sorted(server.db[name].aggregate(parsed(stages.replace("live", json.dumps(live)))), key=str)
        for name, stages in re.findall(r"(?s)db\.(\w+)\.aggregate\((\[.*?\])\)", manual)
    ]
    assert pod in live and found and all(found)
    return found


def gist(value):
    """Without the pod, ids and times."""
    if isinstance(value, dict):
        return {key: gist(item) for key, item in value.items() if key not in VARYING and not key.endswith("_at")}
    return sorted(map(gist, value), key=str) if isinstance(value, list) else value


def test_a_replay_gives_the_same_interventions_and_documents(server, team, origin, pair, collided, tmp_path):
    _, bob = pair
    bob.run("accept", collided["id"])
    server.run("settings", team.pod, "--settle", "0")
    bob.repo.git("checkout", "."), bob.run("watch", "--once")
    wait_for(lambda: team.found("interventions", status="resolved"))
    bob.repo.line(9, "again"), bob.run("watch", "--once")
    wait_for(lambda: len(server.records(INTERVENTIONS, team.pod)) == 2)
    path = tmp_path / "pod.jsonl"
    path.write_text(server.run("export", team.pod).stdout)
    assert bob.token not in path.read_text()

    original, before = server.records(INTERVENTIONS, team.pod), documented_counts(server, team.pod)
    for speed in ("0", "20"):
        copy = Team(server, tmp_path)
        printed = json_lines(server.run("replay", path, "--pod", copy.pod, "--speed", speed, "--json").stdout)
        assert printed == server.records(INTERVENTIONS, copy.pod)
        assert [gist(card) for card in printed] == [gist(card) for card in original]
        assert {card["replay"] for card in printed} == {True}
        assert not {card["id"] for card in printed} & {card["id"] for card in original}
        for name in (
            "pods",
            "engineer_states",
            "observations",
            "collisions",
            "interventions",
            "outcomes",
            "activity",
            "lessons",
            "team_model",
        ):
            assert gist(copy.found(name)) == gist(team.found(name))

    assert documented_counts(server, team.pod) == before

    viewer = copy.join("bob", origin.clone("viewer"))
    assert viewer.status()["interventions"] == printed[1:]
    assert "takes no work or answers" in refusal("watch", "--once", **viewer.options)
    assert "takes no work or answers" in refusal("accept", printed[1]["id"], **viewer.options)
    assert "needs a new one" in refusal("replay", path, "--pod", team.pod, env=server.env)


def test_speed_divides_the_recorded_gaps(server, team, tmp_path):
    team.invite("alice"), team.invite("bob")
    header, first, second, footer = json_lines(server.run("export", team.pod).stdout)
    first["at"], second["at"] = "2026-01-01T10:00:00Z", "2026-01-01T10:01:40Z"
    copy = Team(server, tmp_path)
    recording = "\n".join(map(json.dumps, (header, first, second, footer)))
    server.run("replay", "-", "--pod", copy.pod, "--speed", "50", stdin=recording)
    (pod,) = copy.found("pods")
    assert pod["updated_at"] - pod["created_at"] > timedelta(seconds=1.9)


def test_a_damaged_recording_names_its_line_and_changes_nothing(server, team, collided, tmp_path):
    whole, copy = server.run("export", team.pod).stdout, Team(server, tmp_path)
    assert "at line 5" in refusal("replay", "-", "--pod", copy.pod, stdin=whole[:-60], env=server.env)
    for edited in (whole.replace("[[10,10]]", f"[[1,{2**63}]]"), whole.replace("The edits", "x" * 2**20)):
        assert "at line 5" in refusal("replay", "-", "--pod", copy.pod, stdin=edited, env=server.env)
    assert server.records(SIGNALS, copy.pod) == []


LINES = [
    '{"format":"podmate-recording","pod":"shop","v":1}',
    '{"at":"2026-01-01T10:00:00Z","events":[{"type":"pod_created","settings":{}}]}',
    '{"at":"2026-01-01T10:00:01Z","events":[{"type":"member_added","member":"Zoë"}]}',
    '{"records":2}',
]
TEXT = "\n".join(LINES) + "\n"


def opened(folder, data):
    (folder / "recording").write_bytes(data)
    return encode(list(Recording(folder / "recording", "recording").entries()))


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\n \n").encode(),
        TEXT.strip().encode(),
        gzip.compress(TEXT.encode()),
    ],
    ids=["crlf", "bom", "utf-16", "blank lines", "no final newline", "gzip"],
)
def test_a_recording_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert opened(tmp_path, saved) == opened(tmp_path, TEXT.encode())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "it is empty"),
        (LINES[:3], "line 3 .it was cut off"),
        ([*LINES[:2], LINES[3]], "should hold 2 records, but holds 1"),
        (LINES[1:], "line 1 .*`format`"),
        ([LINES[0], *LINES[2:]], "line 2 .*creation of its pod"),
        (LINES * 2, "line 5 .it goes on"),
        ([LINES[0].replace("1}", "2}"), *LINES[1:]], "version 2"),
    ],
)
def test_what_is_wrong_with_a_recording_is_named(tmp_path, lines, message):
    with pytest.raises(PodmateError, match=message):
        opened(tmp_path, "\n".join(lines).encode())


@each_release
def test_each_releases_recording_replays(server, team, folder):
    played = server.run("replay", folder / "recording.jsonl.gz", "--pod", team.pod, "--speed", 0, "--json").stdout
    cards = json.loads((folder / "outcome.json").read_text())["cards"]
    assert [card["message"] for card in json_lines(played)] == [message for pod, _, message in cards if pod == "shop"]
