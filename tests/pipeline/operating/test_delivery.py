"""The deliver worker of a real server, given cards that the rules made."""

import secrets
import signal
import time
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from pymongo import AsyncMongoClient

from podmate.server.delivery.targets import Target, Targets
from podmate.settings import SELF
from schemas.codec import encode
from schemas.topics import INTERVENTIONS
from tests.support.commands import Background, wait_for
from tests.support.given import Given, edit
from tests.support.services.outside import HELD, KEY, Receiver, Slack, text_objects

# It has what the subscriber in the docs needs, since that reads the same topic.
HALF_A_CARD = {"replay": False, "id": "half", "pod": "none", "severity": "info", "message": ""}


class Pod:
    def __init__(self, server):
        self.server, self.id, self.private = server, f"pod-{secrets.token_hex(4)}", server.mongo.podmate_private
        given = Given("alice", "bob")
        given.reports("alice", edit(10, "hers")), given.reports("bob", edit(10, "his"))
        self._card = given.cards[0]

    def add(self, service, **fields):
        kind = "slack" if isinstance(service, Slack) else "webhook"
        target = Target(pod=self.id, name=secrets.token_hex(4), kind=kind, where="", url=service.url, secret=KEY)

        async def add(_):
            async with AsyncMongoClient(self.server.addresses.mongo, tz_aware=True) as mongo:
                await Targets(mongo.podmate_private).add(replace(target, **fields), False)

        self.server.with_kafka(add)
        return service

    def card(self, id, **fields):
        return replace(self._card, **{"id": id, "pod": self.id, "at": datetime.now(UTC)} | fields)

    def publish(self, *cards):
        async def send(kafka):
            for card in cards:
                await kafka.send(INTERVENTIONS, kafka.partition_of(self.id), self.id, encode(card))

        self.server.with_kafka(send)

    def records(self, **where):
        return {one["intervention"]: one for one in self.private.deliveries.find({"pod": self.id} | where)}

    def wait_until_done(self, id):
        wait_for(lambda: id in self.records(state="done") and not self.records(state="waiting"))


@pytest.fixture
def new_pod(server):
    made = []
    yield lambda: made.append(Pod(server)) or made[-1]
    server.mongo.podmate_private.targets.delete_many({"pod": {"$in": [pod.id for pod in made]}})


@pytest.fixture
def pod(new_pod):
    return new_pod()


def test_a_channel_gets_one_message_for_one_cause_and_a_webhook_gets_every_card(pod, outside):
    channel, receiver, given = pod.add(outside(Slack)), pod.add(outside(Receiver)), Given("alice", "bob", "carol", "di")
    given.reports("bob", *(edit(10, "his", path) for path in "ab"))
    given.reports("carol", *(edit(10, "carol's", path) for path in "cd"))
    given.reports("alice", *(edit(10, "formatted", path) for path in "abcd"))
    given.later(60), given.reports("di", edit(10, "joins", "a"))
    given.later(60), given.reports("di", edit(10, "joins", "a"), edit(1, "di's", "e"), main=(edit(1, "main's", "e"),))
    assert [card.kind for card in given.cards] == ["file"] * 6 + ["main"]
    cards = [replace(card, pod=pod.id, at=datetime.now(UTC)) for card in given.cards]
    pod.publish(*cards, pod.card("last", path="other", to=("bob",), muted=("alice",)))
    pod.wait_until_done("last")
    wait_for(lambda: len(channel.taken) >= 2 and len(receiver.ids) >= 8)
    assert receiver.ids == [*(card.id for card in cards), "last"]
    assert [text_objects(message)[0]["text"].partition(": ")[2] for message in channel.taken] == ["a", "other"]
    assert "3 more files" in channel.taken[0]["text"]
    assert channel.asked[1].at - channel.asked[0].at >= 1


def test_history_replays_repeats_and_other_pods_are_not_sent(pod, new_pod, outside):
    before, other, long_ago = pod.card("before"), new_pod(), datetime.now(UTC) - timedelta(days=2)
    # MongoDB keeps the time of adding only to the millisecond.
    time.sleep(0.002)
    new, old = pod.add(outside(Receiver), severity="warn"), other.add(outside(Receiver), added_at=long_ago)
    once = pod.card("once")
    pod.publish(before, pod.card("replayed", replay=True), pod.card("mild", severity="info"), once, HALF_A_CARD)
    pod.wait_until_done("once")
    pod.publish(once, pod.card("last")), other.publish(other.card("stale", at=long_ago), other.card("fresh"))
    pod.wait_until_done("last"), other.wait_until_done("fresh")
    assert (new.ids, old.ids) == (["once", "last"], ["fresh"])
    assert other.records()["stale"]["detail"] == "It could not be sent within a day."
    assert [(one["engineers"], one["content"]) for one in pod.records().values()] == [(["alice", "bob"], None)] * 2


def test_retries_back_off_in_order_and_honour_retry_after(pod, outside):
    failing, limited = pod.add(outside(Receiver)), pod.add(outside(Slack))
    failing.script, limited.script = [(500,), (502,)], [(429, b"rate_limited", {"Retry-After": 3})]
    pod.publish(pod.card("first"), pod.card("second"))
    wait_for(lambda: len(failing.taken) == len(limited.taken) == 2)
    assert [asked.headers["webhook-id"] for asked in failing.asked] == ["first", "first", "first", "second"]
    first, second, third, _ = (asked.at for asked in failing.asked)
    assert second - first >= 1
    assert third - second >= 2
    assert limited.asked[1].at - limited.asked[0].at >= 3


def test_a_refused_message_is_dropped_and_a_gone_endpoint_is_left_alone(pod, outside):
    receiver = pod.add(outside(Receiver))
    receiver.script = [(422,), (410,)]
    pod.publish(*map(pod.card, "abc"))
    wait_for(lambda: len(pod.records(state="failed")) == 3)
    assert [asked.headers["webhook-id"] for asked in receiver.asked] == ["a", "b"]
    assert pod.records()["c"]["detail"] == "Not sent, after this: The endpoint answered 410 Gone."


def test_a_silent_endpoint_delays_no_other_target_or_pod(pod, new_pod, outside):
    silent, other = outside(Receiver), new_pod()
    silent.script = [HELD] * 9
    pod.add(silent)
    beside, elsewhere = pod.add(outside(Receiver)), other.add(outside(Receiver))
    pod.publish(pod.card("a"))
    wait_for(lambda: silent.asked)
    pod.publish(pod.card("b")), other.publish(other.card("c"))
    wait_for(lambda: (beside.ids, elsewhere.ids) == (["a", "b"], ["c"]))
    # Its first attempt is still under way.
    assert [record["attempts"] for record in pod.records(state="waiting").values()] == [0, 0]


def test_two_workers_and_a_restart_in_mid_request_send_each_once(server, pod, new_pod, outside, tmp_path):
    receiver, ready = pod.add(outside(Receiver)), tmp_path / "ready"
    second = Background(tmp_path, *SELF, "worker", "deliver", env=server.env | {"PODMATE_READY_FILE": str(ready)})
    receiver.script, ids = [HELD], [f"card{number}" for number in range(30)]
    try:
        pod.publish(*map(pod.card, ids))
        # The first worker is in mid-request when the second arrives, and when it is told to stop.
        wait_for(lambda: receiver.asked and ready.exists())
        marker = new_pod()
        marker.add(seen := outside(Receiver)), marker.publish(marker.card("marker"))
        wait_for(lambda: seen.ids)
        assert len(receiver.asked) == 1
        first = server.signal("project", signal.SIGTERM)
        time.sleep(1)
        receiver.go.set()
        wait_for(lambda: server.processes()["project"] != first)
        pod.publish(pod.card("last"))
        pod.wait_until_done("last")
    finally:
        assert second.stop() == 0, second.err
    assert receiver.ids == [*ids, "last"]
