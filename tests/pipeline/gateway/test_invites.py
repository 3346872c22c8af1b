"""An invite works once, and ends with the device that made it."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import httpx
import pytest

from tests.support.commands import json_lines, refusal
from tests.support.servers import Member


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=f"{server.url}/v1", trust_env=False) as client:
        yield client


def join(stranger, url, **more):
    return stranger.post("/join", json={"invite": url.partition("#")[2], "device_name": "test"} | more)


def is_usable(stranger, url):
    return stranger.post("/invitation", json={"invite": url.partition("#")[2]}).status_code == 200


def invite(api, member):
    return api.post("/v1/invites", json={"member": member}).json()["url"]


def store_as_released(server, team, unused, by=None):
    code, expires_at = secrets.token_hex(24), datetime.now(UTC) + timedelta(days=1)
    document = {"pod": team.pod, "member": "alice", "by": by, "expires_at": expires_at, "unused": unused}
    server.mongo.podmate_private.invites.insert_one({"_id": sha256(code.encode()).hexdigest()} | document)
    return f"#{code}"


@pytest.mark.parametrize("first", ["checkout", "browser"])
def test_the_first_use_spends_it_and_only_that_device_can_repeat_it(team, stranger, first):
    url, mine = team.invite("alice"), secrets.token_hex(16)
    assert is_usable(stranger, url)
    joined = join(stranger, url, client=first, secret=mine).raise_for_status().json()
    assert not is_usable(stranger, url)
    for client in ("checkout", "browser"):
        for secret in (None, secrets.token_hex(16)):
            assert join(stranger, url, client=client, secret=secret).status_code == 403
    assert join(stranger, url, client=first, secret=mine).json() == joined

    stranger.delete("/device", headers={"Authorization": f"Bearer {joined['token']}"}).raise_for_status()
    assert join(stranger, url, client=first, secret=mine).status_code == 403
    assert "$.secret" in join(stranger, url, secret="short").json()["error"]


def test_of_many_at_once_one_gets_in(team, stranger):
    url, asking = team.invite("alice"), [secrets.token_hex(16) for _ in range(4)] * 3
    with ThreadPoolExecutor(len(asking)) as pool:
        answers = list(pool.map(lambda secret: join(stranger, url, secret=secret), asking))
    admitted = [answer.text for answer in answers if answer.status_code == 201]
    assert (len(admitted), len(set(admitted))) == (3, 1)


def test_a_released_invite_works_once_and_a_half_used_one_is_spent(server, team, stranger):
    whole = store_as_released(server, team, ["checkout", "browser"])
    assert [join(stranger, whole, client=client).status_code for client in ("browser", "checkout")] == [201, 403]
    for half in ("checkout", "browser"):
        assert join(stranger, store_as_released(server, team, [half]), client=half).status_code == 403


def test_a_laptop_that_never_got_the_reply_joins_again_and_adds_another(server, team, origin):
    url, alice = team.invite("alice"), Member(team, "alice", origin.found().seed)
    alice.run("join", url)
    token = alice.token
    next(alice.home.rglob("link.json")).unlink()
    other = Member(team, "other-laptop", origin.clone("other"))
    assert "podmate add-device" in refusal("join", url, **other.options)
    alice.run("join", url)
    assert alice.token == token

    assert "as alice" in other.run("join", alice.run("add-device").stdout.strip()).stdout
    assert server.mongo.podmate_private.devices.count_documents({"pod": team.pod}) == 2


def test_revoking_a_device_ends_the_invites_that_it_made_and_no_others(server, team, stranger):
    lost, kept = team.api("alice"), team.api("alice")
    ended = [
        invite(lost, "alice"),
        invite(lost, "dana"),
        store_as_released(server, team, ["checkout", "browser"], "alice"),
    ]
    standing = [invite(kept, "alice"), invite(kept, "erin"), team.invite("alice")]
    device = json_lines(server.run("devices", team.pod, "--json").stdout)[0]["id"]
    assert "1 device and 3 unused invites" in server.run("revoke", team.pod, "alice", "--device", device).stdout
    assert [join(stranger, url).status_code for url in ended] == [403] * 3
    assert all(is_usable(stranger, url) for url in standing)

    kept.delete("/v1/device").raise_for_status()
    assert [is_usable(stranger, url) for url in standing] == [False, True, True]
