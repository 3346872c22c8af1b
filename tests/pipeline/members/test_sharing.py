"""Seeing a teammate's unpushed change: consent, sealing, and what the server gets to know."""

import base64

import pytest

from connectors.gateway.sealing import DeviceKey
from schemas.errors import PodmateError
from schemas.topics import CONFIGS
from tests.support.commands import refusal, wait_for

SECRET = "a line that only bob may read"


@pytest.fixture
def card(team, pair):
    alice, bob = pair
    alice.repo.write("other.txt", "not on the card").line(10, SECRET)
    alice.watching = alice.watch()
    bob.repo.line(10, "his")
    bob.watching = bob.watch()
    return wait_for(lambda: team.found("interventions"))[0]["id"]


def test_a_change_is_shown_only_while_its_author_agrees(team, pair, card):
    alice, bob = pair
    assert f"alice has not shared this change, and has been asked to run `podmate share {card}`" in refusal(
        "diff", card, **bob.options
    )
    refusal("diff", card, **bob.options)
    wait_for(lambda: f"Next: podmate share {card}" in alice.watching.err)
    assert "bob asks to see" in alice.run("share").stdout

    assert "bob can now see your change to app.txt" in alice.run("share", card[:5]).stdout
    wait_for(lambda: f"Next: podmate diff {card}" in bob.watching.err)
    shown = bob.run("diff", card, "--all").stdout
    assert f"+{SECRET}" in shown and "not on the card" not in shown
    assert f"his\n=======\n{SECRET}\n>>>>>>> alice (alice)" in bob.run("diff", "app.txt", "--merged").stdout
    assert "is on no card of yours" in refusal("diff", "other.txt", **bob.options)
    assert (
        alice.watching.err.count("bob asks to see") == 1 and "Showed bob your change to app.txt" in alice.watching.err
    )
    assert [len(one.watching.lines()) for one in pair] == [1, 1]

    alice.run("share", "--stop", card)
    assert "has not shared" in refusal("diff", **bob.options)
    wait_for(lambda: alice.watching.err.count("bob asks to see") == 2)
    alice.run("share", "--always")
    assert SECRET in bob.run("diff").stdout
    (bob.home / "device.key").unlink()
    assert "has not shown this device anything before" in refusal("diff", **bob.options)
    alice.run("share", "--stop")
    assert "You share nothing" in alice.run("share").stdout

    alice.run("share", card)
    alice.run("ignore", "app.txt")
    done = bob.run("diff", card, code=2)
    assert SECRET not in done.stdout + done.stderr


def test_it_is_sealed_to_its_reader_and_stored_nowhere(server, team, pair, card, tmp_path):
    alice, bob = pair
    alice.run("share", card)
    his, carols = team.api("bob"), team.api("carol")
    key = DeviceKey(bob.home)
    assert carols.post(f"/v1/interventions/{card}/diff", json={"key": key.public}).status_code == 403
    request = his.post(f"/v1/interventions/{card}/diff", json={"key": key.public}).json()["request"]
    wait_for(lambda: "Showed bob" in alice.watching.err)
    assert carols.post(f"/v1/diffs/{request}", json={"refusal": "paused"}).status_code == 404
    assert (
        carols.get(f"/v1/diffs/{request}").status_code == team.api("bob").get(f"/v1/diffs/{request}").status_code == 204
    )
    answers = (his.get(f"/v1/diffs/{request}") for _ in range(30))
    text = next(answer for answer in answers if answer.content).json()["sealed"]
    sealed = base64.b64decode(text)
    assert SECRET.encode() in key.opened(sealed).files[0].after
    assert his.get(f"/v1/diffs/{request}").status_code == 204
    (tmp_path / "carol").mkdir()
    with pytest.raises(PodmateError, match="not sealed to this device"):
        DeviceKey(tmp_path / "carol").opened(sealed)

    wait_for(lambda: any(b"diff_shown" in value for value in server.messages("podmate.events", team.pod)))
    stored = [value for topic in CONFIGS for value in server.messages(topic, team.pod)]
    databases = (server.mongo.podmate, server.mongo.podmate_private)
    stored += [repr(one).encode() for db in databases for name in db.list_collection_names() for one in db[name].find()]
    stored += [server.run("export", team.pod).stdout.encode(), server.up.out.encode(), server.up.err.encode()]
    stored += [path.read_bytes() for path in (server.data / "logs").rglob("*") if path.is_file()]
    assert len(stored) > 20 and any(b"app.txt" in one for one in stored)
    context = rb"line 11\nline 12", b"line 11\nline 12"
    for trace in (SECRET.encode(), *context, text[64:96].encode(), sealed[48:64], repr(sealed[48:64])[2:-1].encode()):
        assert not any(trace in one for one in stored), trace


def test_an_author_who_is_offline_is_named_and_a_pushed_branch_needs_no_one(team, pair, card):
    alice, bob = pair
    alice.watching.stop()
    assert "alice is offline" in refusal("diff", card, **bob.options)
    back = alice.watch()
    wait_for(lambda: "bob asks to see" in back.err)
    back.stop()
    alice.repo.commit().git("push", "-q", "origin", "alice")
    bob.repo.git("fetch")
    assert SECRET in bob.run("diff", card).stdout
