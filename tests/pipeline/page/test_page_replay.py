"""One link to a replay serves many viewers, and each moves through it on their own."""

import json
import re
from datetime import UTC, datetime

import httpx
import pytest
from playwright.sync_api import expect

from podmate.server import replay_runs
from podmate.server.backend import connect
from podmate.server.gateway.feeds import replay_log
from podmate.server.gateway.feeds.replays import Replays
from podmate.server.gateway.routes.table import OPERATIONS
from podmate.server.recording import Line
from podmate.settings import SELF
from schemas import signals
from schemas.codec import convert, plain
from tests.support.browser import region, settled, shoot_both
from tests.support.commands import Background, json_lines, wait_for
from tests.support.crowd import crowd, send
from tests.support.given import edit, report, reported
from tests.support.servers import Team

expect.set_options(timeout=30_000)

NOTE_STEPS = """slider => {
    window.steps = [];
    new MutationObserver(() => steps.push(slider.value)).observe(slider, {attributeFilter: ["aria-valuetext"]});
}"""


@pytest.fixture(scope="module")
def recording(server, tmp_path_factory):
    """Five steps: nothing, one member's work, a conflict, its answer, and a later edit."""
    team = Team(server, tmp_path_factory.mktemp("recording"))
    crowd(team, 2, 4)
    later = report(1, edit(1, "later", "later.py"))
    send(team, [signals.Invited("carol"), reported("carol", later)])
    (path := team.folder / "recording").write_text(server.run("export", team.pod).stdout)
    return path


def played(server, team, recording):
    said = server.run("replay", recording, "--pod", team.pod, "--speed", 0).stderr
    return re.search(r"Watch it at (\S+)\n", said)[1]


def viewer(server, link):
    joining = {"invite": link.partition("#")[2], "device_name": "test", "client": "browser"}
    token = httpx.post(f"{server.url}/v1/join", json=joining, trust_env=False).raise_for_status().json()["token"]
    return httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=30)


def watch(server, visit, link):
    """The link asks nothing."""
    page = visit(server.url, reduced_motion="reduce")
    page.goto(link)
    return page


def test_each_viewer_pauses_rewinds_and_plays_on_their_own(server, team, visit, recording):
    link = played(server, team, recording)
    page, other = watch(server, visit, link), watch(server, visit, link)
    controls, slider = region(page, "Replay"), page.get_by_role("slider", name="Timeline")
    for tab in (page, other):
        expect(region(tab, "Replay")).to_contain_text("Step 5 of 5The replay has ended")
    shoot_both(settled(page), "replay-ended")

    slider.press("ArrowLeft"), slider.press("ArrowLeft")
    expect(controls).to_contain_text("Step 3 of 5Paused")
    expect(region(page, "Lessons")).to_contain_text("None yet")
    expect(page.get_by_role("article")).to_contain_text("Git will conflict")
    expect(region(page, "Activity")).not_to_contain_text("later.py")
    shoot_both(settled(page), "replay-rewound")
    page.wait_for_timeout(1200)
    expect(slider).to_have_value("2")
    expect(region(other, "Lessons")).to_contain_text("engineer-00 owns")
    slider.click(position={"x": 2, "y": 16})
    expect(page.get_by_text("No one has shared work at this point")).to_be_visible()

    page.get_by_role("radio", name="20×").click()  # noqa: RUF001
    slider.evaluate(NOTE_STEPS)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(controls).to_contain_text("The replay has ended")
    # The steps are a second apart, and at this speed each tick covers two.
    assert page.evaluate("steps") == ["2", "4"]
    expect(region(page, "Activity")).to_contain_text("later.py")
    other.get_by_role("button", name="Play again").click()
    expect(region(other, "Replay")).to_contain_text("Playing")
    expect(region(other, "Lessons")).to_contain_text("None yet")
    other.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(controls).to_contain_text("Step 5 of 5")


def test_a_pause_holds_while_the_replay_goes_on_and_an_interrupted_one_says_so(server, team, visit, recording):
    header, *lines, answer, _, later, _ = json_lines(recording.read_text())
    # It plays up to the conflict, and then waits. The answer is sent in its name, at a moment that the test chooses.
    lines = [line | {"at": "2026-01-01T10:00:00Z"} for line in lines]
    slow = (header, *lines, later, {"records": len(lines) + 1})
    (path := team.folder / "slow").write_text("\n".join(map(json.dumps, slow)))
    player = Background(team.folder, *SELF, "replay", str(path), "--pod", team.pod, "--max-gap", "600", env=server.env)
    team.running.append(player)
    page = watch(server, visit, wait_for(lambda: re.search(r"Watch it at (\S+)\n", player.err))[1])
    controls = region(page, "Replay")
    expect(controls).to_contain_text("Step 3 of 3Playing")
    page.get_by_role("button", name="Pause").click()
    send(team, [signals.Replayed(team.found("pods")[0]["replay"], convert(answer, Line).events)])
    expect(controls).to_contain_text("Step 3 of 4Paused")
    expect(region(page, "Lessons")).to_contain_text("None yet")
    player.stop()
    page.get_by_role("radio", name="5×").click()  # noqa: RUF001
    page.get_by_role("button", name="Play", exact=True).click()
    expect(region(page, "Lessons")).to_contain_text("engineer-00 owns")
    expect(controls).to_contain_text("The replay was stopped early")
    shoot_both(page, "replay-stopped")

    # One that was killed has not said so itself.
    beat = {"state": "playing", "at": datetime.now(UTC) - replay_runs.GONE_AFTER}
    server.mongo.podmate_private.replays.update_one({"pod": team.pod}, {"$set": beat})
    page.reload()
    expect(controls).to_contain_text("The replay was stopped early")


def test_the_last_step_is_the_live_snapshot_and_a_viewer_changes_nothing(server, team, recording):
    link = played(server, team, recording)
    api, private = viewer(server, link), server.mongo.podmate_private
    assert api.get("/v1/replay").json() == {"state": "ended", "seconds": [0, 1, 2, 3, 4], "cut": False}
    with api.stream("GET", "/v1/live") as stream:
        live = json.loads(next(line for line in stream.iter_lines() if line.startswith("data: "))[6:])
    assert api.get("/v1/replay/4").json() == live
    assert {api.get(f"/v1/replay/{step}").status_code for step in (5, -1, "x", "9" * 5000)} == {404}
    assert not any(private[name].find_one() for name in private.list_collection_names() if name.startswith("past."))

    before, card = server.dump(team.pod), live["cards"][0]["intervention"]["id"]
    harmless = ("DELETE /v1/device", "POST /v1/neighbours", "POST /v1/room/line")
    writes = [one.route for one in OPERATIONS if not (one.public or one.route[:3] == "GET" or one.route in harmless)]
    body = {"member": "dana", "answer": "accepted", "title": "Work", "verdict": "distinct", "reason": "So"}
    body |= plain(report(1)) | {"observation": {"mode": "other"}}
    for method, path in map(str.split, writes):
        refused = api.request(method, path.format(id=card, member="viewer"), json=body)
        assert refused.status_code == 409, path
    assert server.dump(team.pod) == before

    private.invites.update_one({"pod": team.pod}, {"$set": {"seats": 1}})
    viewer(server, link)
    with pytest.raises(httpx.HTTPStatusError):
        viewer(server, link)
    server.run("revoke", team.pod, "viewer")
    assert api.get("/v1/replay").status_code == 401
    assert Team(server, team.folder).api("alice").get("/v1/replay/0").status_code == 409


def test_checkpoints_a_stale_start_and_the_limit_change_no_step(server, team, recording, monkeypatch):
    api = viewer(server, played(server, team, recording))
    whole = [api.get(f"/v1/replay/{step}").json() for step in range(3)]
    server.mongo.podmate_private.replays.update_one({"pod": team.pod}, {"$set": {"head": "ee"}})
    monkeypatch.setattr(replay_log, "CHECKPOINT_EVERY", 2)
    monkeypatch.setattr(replay_log, "MAX_RECORDS", 4)

    async def backwards(_):
        async with connect(server.addresses) as backend:
            replays, (pod,) = Replays(backend), team.found("pods")
            return await replays.timeline(pod), [await replays.snapshot(pod, step, "viewer") for step in (3, 2, 1, 0)]

    timeline, (beyond, *steps) = server.with_kafka(backwards)
    assert (timeline.cut, len(timeline.seconds), beyond) == (True, 3, None)
    assert [json.loads(step) for step in reversed(steps)] == whole
