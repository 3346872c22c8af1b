"""A pod's rooms: the gateway's part everywhere, and the bridge against a real livekit-server where there is one."""

import base64
import io
import signal
import time
from datetime import UTC, datetime, timedelta

import jwt
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from podmate.tools.demo.cast import SCREENSHOT
from schemas import signals
from schemas.topics import FRAMES
from tests.support.browser import DESKTOP, PHONE, shoot, sign_in
from tests.support.commands import refusal, wait_for
from tests.support.crowd import send
from tests.support.generated.sounds import as_wav, audio, tone
from tests.support.given import edit, report, reported
from tests.support.services import gemini
from tests.support.services.livekit import Deployment, Guest, needs_livekit, sharing_browser

# Keeps what the page captures, connects and speaks, all of which still go to the browser.
WATCHING = """
window.kept = {captures: [], connections: [], lines: []};
const capture = navigator.mediaDevices.getDisplayMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getDisplayMedia = async (options) => (kept.captures[0] = await capture(options));
window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(...given) { super(...given); kept.connections.push(this); }
};
speechSynthesis.speak = (line) => kept.lines.push(line.text);
"""
SOUND_PLAYED = """async () => {
  const open = kept.connections.filter((connection) => connection.signalingState !== "closed");
  const reports = await Promise.all(open.map((connection) => connection.getStats()));
  return Math.max(0, ...reports.flatMap((report) => [...report.values()]).map((one) => one.totalAudioEnergy ?? 0));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def rooms(server, tmp_path_factory):
    deployment = Deployment(server, tmp_path_factory.mktemp("livekit"))
    yield deployment
    deployment.close()


@pytest.fixture
def enter():
    guests = []
    yield lambda api: guests.append(Guest(api)) or guests[-1]
    for guest in guests:
        guest.leave()


def conflict(team, *paths, seq=1):
    pair = ("alice", "bob")
    send(team, [reported(name, report(seq, *(edit(1, name, path) for path in paths))) for name in pair])


def behind_main(member, seq=1):
    return reported(member, report(seq, edit(1, "mine", "private.py"), main=(edit(1, "theirs", "private.py"),)))


def line(api):
    return api.post("/v1/room/line").json()["text"]


def frames(team):
    return team.server.records(FRAMES, team.pod)


def spoken_to_the_end(guest, before=0.0):
    """The seconds of sound that have arrived, once no more does."""
    wait_for(lambda: guest.sound_seconds > before)
    while guest.sound_seconds > before:
        before = guest.sound_seconds
        time.sleep(1.5)
    return before


def test_a_token_is_short_lived_and_lets_no_member_watch_a_screen(rooms, team):
    api = rooms.api(team, "alice")
    given = api.post("/v1/room/token", json={"identity": "bob", "room": "other"}).json()
    (device,) = rooms.server.mongo.podmate_private.devices.find({"pod": team.pod})
    nudges, screens = (jwt.decode(given[name], rooms.secret, ["HS256"]) for name in ("token", "screen_token"))
    assert nudges["sub"] == screens["sub"] == given["identity"] == f"alice/{device['id']}"
    assert nudges["exp"] < time.time() + 121 > screens["exp"]
    assert nudges["video"] == {
        "roomJoin": True,
        "room": f"podmate/{team.pod}/nudges",
        "canPublish": False,
        "canSubscribe": True,
        "canPublishData": True,
    }
    assert screens["video"] == {
        "roomJoin": True,
        "room": f"podmate/{team.pod}/screens",
        "canPublish": True,
        "canPublishSources": ["screen_share"],
        "canSubscribe": False,
        "canPublishData": False,
    }
    assert api.get("/v1/room").json() == {"room": True, "bridge": False, "voice": False, "problem": None}
    origin = f"127.0.0.1:{rooms.port}"
    assert f"connect-src 'self' ws://{origin} http://{origin};" in api.get("/").headers["content-security-policy"]

    assert "connect-src 'self';" in api.get(rooms.server.url).headers["content-security-policy"]
    assert "podmate screen" in api.post(f"{rooms.server.url}/v1/room/token").json()["error"]
    api.delete("/v1/device")
    assert api.post("/v1/room/token").status_code == 401
    assert rooms.secret not in rooms.gateway.err


def test_the_command_names_what_is_wrong(rooms):
    assert "set LIVEKIT_API_SECRET" in refusal("room", "shop", env=rooms.env | {"LIVEKIT_API_SECRET": ""})
    assert "no pod called nowhere" in refusal("room", "nowhere", env=rooms.env)


def test_a_line_is_handed_out_once_to_whom_it_interrupts_and_forty_become_one(server, team):
    alice, carol = team.api("alice"), team.api("carol")
    send(team, [signals.Invited("bob"), behind_main("carol")])
    team.apart()
    conflict(team, "cart.py")
    assert line(alice) == "alice and bob are both changing cart.py. Git will conflict."
    assert line(carol) == "carol, your changes to private.py conflict with the main branch."
    assert line(alice) is line(carol) is None

    paths = ["cart.py", *(f"part_{number}.py" for number in range(40))]
    conflict(team, *paths, seq=2)
    assert line(alice).endswith(".py. Git will conflict. The same change collides in 39 more files.")
    for count in (1, 2, 3):
        conflict(team, *paths, *"abc"[:count], seq=2 + count)
    assert line(alice).endswith(". Git will conflict. And 2 more cards for you.")
    assert line(alice) is None

    send(team, [reported("carol", report(2, edit(1, "hers", "cart.py")))])
    long_ago = {"$set": {"at": datetime.now(UTC) - timedelta(minutes=3)}}
    assert server.db.interventions.update_many({"pod": team.pod, "engineers": "carol"}, long_ago).modified_count == 3
    assert line(carol) is None


@needs_livekit
def test_a_shared_screenshot_brings_a_card_and_speech_through_restarts(rooms, team, enter):
    apis = [rooms.api(team, name) for name in ("alice", "bob", "carol")]
    send(team, [reported("alice", report(1, edit(1, "hers", "livekit.py")))])
    bridge = rooms.bridge(team)
    wait_for(lambda: apis[0].get("/v1/room").json()["voice"])
    alice, bob, carol = map(enter, apis)

    bob.share(Image.open(SCREENSHOT))
    (card,) = wait_for(lambda: bob.cards)
    assert (card["kind"], card["path"], card["source"]) == ("research", "livekit.py", "docs.livekit.io")
    alice.subscribe_to_everything(), carol.subscribe_to_everything()
    assert spoken_to_the_end(bob) > 2 < spoken_to_the_end(alice)
    assert alice.cards == bob.cards == carol.cards == [card]
    assert carol.sound_seconds == 0
    # Each got their own voice track: no teammate's, and no screen.
    assert [len(guest.tracks) for guest in (alice, bob, carol)] == [1, 1, 1]
    assert line(alice.api) is None

    accept = {"id": card["id"], "answer": "accepted"}
    assert carol.answer(accept | {"member": "bob"})["status"] == 403
    assert bob.answer(accept | {"id": "unknown"})["status"] == 404
    assert bob.answer(accept | {"owner": "nobody"})["status"] == 400
    assert "not JSON" in bob.answer(b"\xff")["error"]
    assert bob.answer(accept) == {"id": card["id"], "status": 200, "error": None}
    assert [(one["member"], one["answer"]) for one in team.found("outcomes")] == [("bob", "accepted")]

    # The main branch's card is carol's alone.
    heard = alice.sound_seconds, bob.sound_seconds
    send(team, [behind_main("carol")])
    assert spoken_to_the_end(carol) > 1
    assert [one["kind"] for one in carol.cards] == ["research", "main"]
    assert (alice.sound_seconds, bob.sound_seconds) == heard
    assert alice.cards == bob.cards == [card]

    assert alice.answer({"id": card["id"], "answer": "dismissed"})["status"] == 200
    assert ("alice", "dismissed") in [(one["member"], one["answer"]) for one in team.found("outcomes")]

    # LiveKit dies and comes back, and then the bridge is replaced: the open cards come again, but not their speech.
    rooms.kill_livekit()
    wait_for(lambda: not apis[0].get("/v1/room").json()["bridge"])
    assert frames(team)[-1]["jpeg"] is None
    alice.leave(), bob.leave(), carol.leave()
    rooms.start_livekit()
    carol = enter(apis[2])
    assert wait_for(lambda: [one for one in carol.cards if one["kind"] == "main"])
    carol.share(Image.new("RGB", (320, 180)))
    wait_for(lambda: frames(team)[-1]["member"] == "carol" and frames(team)[-1]["jpeg"])
    standby = rooms.bridge(team)
    wait_for(lambda: "Another `podmate room`" in standby.err)
    assert bridge.stop() == 0
    wait_for(lambda: "joined" in standby.err and len(carol.tracks) == 2 and apis[2].get("/v1/room").json()["voice"])
    time.sleep(4)
    assert carol.sound_seconds == 0
    send(team, [reported("carol", report(2, edit(1, "other", "livekit.py")))])
    assert spoken_to_the_end(carol) > 1
    assert "Traceback" not in bridge.err + standby.err, bridge.err + standby.err
    assert rooms.secret not in bridge.err and "eyJ" not in bridge.err


@needs_livekit
def test_geminis_lines_are_played_whole_and_one_after_the_other(rooms, team, enter):
    api, low, high = rooms.api(team, "bob"), 400, 1_200
    with gemini.serving() as google:
        google.answers = [audio(as_wav(tone(low, seconds=4))), audio(as_wav(tone(high, seconds=1)))]
        rooms.bridge(team, GEMINI_API_KEY="key", PODMATE_GEMINI_URL=google.url, PODMATE_PIPER_VOICE="missing.onnx")
        bob = enter(api)
        send(team, [signals.Invited("alice")])
        team.apart()
        conflict(team, "cart.py")
        wait_for(lambda: bob.pitches)
        conflict(team, "cart.py", "tax.py", seq=2)
        wait_for(lambda: bob.pitches.count(high) > 50)
        spoken_to_the_end(bob)
    assert [body["contents"][0]["parts"][0]["text"] for *_, body in google.asked] == [one["voice"] for one in bob.cards]
    heard = [pitch for pitch in bob.pitches if pitch in (low, high)]
    assert heard == sorted(heard)
    assert (heard.count(low), heard.count(high)) == pytest.approx((400, 100), rel=0.3)


@needs_livekit
def test_a_share_is_sampled_each_second_until_it_ends_or_is_revoked(rooms, team, enter):
    api, picture = rooms.api(team, "bob"), Image.new("RGB", (640, 360), (200, 40, 40))
    bridge = rooms.bridge(team, PODMATE_PIPER_VOICE="missing.onnx")
    bob = enter(api)
    bob.share(picture)
    first = wait_for(lambda: frames(team))[0]
    seen = Image.open(io.BytesIO(base64.b64decode(first["jpeg"])))
    assert (f"{first['member']}/{first['device']}", seen.size) == (bob.tokens["identity"], picture.size)
    assert seen.getpixel((9, 9)) == pytest.approx(picture.getpixel((9, 9)), abs=12)

    bob.hold_still()
    since = datetime.now(UTC)
    moments = lambda: [at for one in frames(team) if (at := datetime.fromisoformat(one["at"])) > since]  # noqa: E731
    still = wait_for(lambda: len(found := moments()) >= 5 and found)
    assert still[4] - still[0] > timedelta(seconds=3)
    bob.stop_sharing()
    wait_for(lambda: frames(team)[-1]["jpeg"] is None)
    bob.share(picture)
    wait_for(lambda: frames(team)[-1]["jpeg"])

    # With no voice there are still cards, and the page is left to speak.
    send(team, [signals.Invited("alice")])
    conflict(team, "cart.py")
    (card,) = wait_for(lambda: bob.cards)
    assert api.get("/v1/room").json() == {"room": True, "bridge": True, "voice": False, "problem": None}
    assert line(api) == card["voice"]
    assert bridge.err.count("no speech") == 1

    api.delete("/v1/device")
    wait_for(lambda: frames(team)[-1]["jpeg"] is None)
    send(team, [signals.Invited("carol"), reported("carol", report(1, edit(1, "hers", "cart.py")))])
    assert bob.answer({"id": card["id"], "answer": "accepted"})["status"] == 401
    time.sleep(2)
    assert (bob.cards, frames(team)[-1]["jpeg"]) == ([card], None)
    wrong = rooms.env | {"LIVEKIT_API_SECRET": "wrong" * 8}
    assert bridge.stop(signal.SIGTERM) == 0
    assert "refused the key" in refusal("room", team.pod, env=wrong)


@needs_livekit
def test_the_page_shares_a_tab_with_a_sign_and_plays_the_bridges_voice(rooms, team):
    send(team, [signals.Invited("alice"), reported("alice", report(1, edit(1, "hers", "livekit.py")))])
    with sync_playwright() as playwright:
        context = sharing_browser(playwright, "Elsewhere").new_context(viewport={"width": 1280, "height": 720})
        picture = base64.b64encode(SCREENSHOT.read_bytes()).decode()
        tab, page, errors = context.new_page(), context.new_page(), []
        tab.set_content(f'<title>Elsewhere</title><body style="margin:0"><img src="data:image/jpeg;base64,{picture}">')
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.set_viewport_size(DESKTOP), page.add_init_script(WATCHING)
        sign_in(page, rooms.invite(team, "bob"))
        sign, capturing = page.get_by_role("status", name="Sharing"), lambda: page.evaluate("kept.captures[0].active")

        page.get_by_role("button", name="Share my screen").click()
        expect(page.get_by_role("dialog")).to_contain_text(f"podmate room {team.pod}")
        rooms.bridge(team)
        expect(page.get_by_role("dialog")).to_contain_text("Teammates cannot watch")
        shoot(page, "share-dialog")
        # Until the bridge has a voice, the page would speak the line itself.
        page.wait_for_function("() => kept.connections.some((one) => one.connectionState === 'connected')")
        page.get_by_role("button", name="Send pictures to the server").click()
        expect(sign).to_contain_text("You are sharing a browser tab with Podmate")
        assert capturing() and page.title().startswith("🔴 Sharing")
        expect(page.get_by_role("article")).to_contain_text("(docs.livekit.io) while alice edits livekit.py")
        wait_for(lambda: page.evaluate(SOUND_PLAYED) > 0.01)
        assert page.evaluate("kept.lines") == []
        shoot(page, "sharing")
        page.get_by_role("button", name="Stop sharing").click()
        expect(sign).to_have_count(0)
        assert not capturing()
        wait_for(lambda: team.found("screens", status="ended"))

        # A share does not outlive its connection, and the page says that it has stopped.
        page.set_viewport_size(PHONE)
        page.get_by_role("button", name="Share my screen").click()
        page.get_by_role("button", name="Send pictures to the server").click()
        expect(sign).to_contain_text("You are sharing")
        page.mouse.wheel(0, 900)
        page.wait_for_function("() => scrollY > 0")
        expect(sign).to_be_in_viewport()
        rooms.kill_livekit()
        try:
            expect(page.get_by_role("alert")).to_contain_text("the connection to LiveKit was lost")
            assert not capturing()
            shoot(page, "share-lost")
            conflict(team, "cart.py", seq=2)
            page.wait_for_function("() => kept.lines[0]?.includes('cart.py')")
        finally:
            rooms.start_livekit()
        assert errors == []
