"""A gateway reads the log only where it has members to serve, and misses nothing by that."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count

import httpx
import pytest

from connectors.gateway.client import Client
from podmate.server.backend import connect, eventually
from podmate.server.gateway.feeds import log_reader
from podmate.server.gateway.feeds.cards import Feed
from podmate.server.gateway.routes.reports import Remembered
from projections.queries import pods
from schemas import signals
from schemas.http.diffs import DiffAnswer
from schemas.log import Cursor

PROXIED = {"X-Forwarded-For": "192.0.2.1"}


@asynccontextmanager
async def another_gateway(server):
    async with connect(server.addresses) as backend:
        feed = Feed(backend)
        reading = asyncio.create_task(feed.log.run())
        try:
            yield backend, feed
        finally:
            reading.cancel()
            await asyncio.wait([reading])


async def until(is_so):
    async def ask():
        return is_so()

    assert await eventually(ask, 20)


def test_it_reads_a_partition_only_while_it_serves_a_pod_there(server, team, monkeypatch):
    async def test(_):
        async with another_gateway(server) as (backend, feed):
            kafka, changes = backend.kafka, feed.changes
            own = kafka.partition_of(team.pod)
            other = next(name for n in count() if kafka.partition_of(name := f"{team.pod}-{n}") != own)
            with feed.log.streaming(team.pod):
                remembered = Remembered(backend, feed)
                assert not (await remembered.pod(team.pod)).get("paused")
                await kafka.signal(other, signals.Invited("zoe"))
                assert await eventually(lambda: pods.pod(backend.db, other), 20)
                await asyncio.sleep(2 * log_reader.LINGER_SECONDS)
                await kafka.signal(team.pod, signals.Invited("bob"))
                await until(lambda: team.pod in changes.latest)
                assert other not in changes.latest and [*feed.log.followed] == [own]
                assert await eventually(lambda: backend.db.pods.find_one({"_id": team.pod, "members": "bob"}), 20)
                assert "bob" in (await remembered.pod(team.pod))["members"]
            await until(lambda: not feed.log.followed)

            # What it knew of the pod before does not count.
            await kafka.signal(team.pod, signals.PauseAsked("alice", None))
            await until(lambda: team.found("pods")[0].get("paused"))
            assert (await remembered.pod(team.pod))["paused"]

    monkeypatch.setattr(log_reader, "LINGER_SECONDS", 0.3)
    team.api("alice").get("/v1/status")
    server.with_kafka(test)


def test_an_author_can_answer_at_a_gateway_that_was_not_reading_when_the_request_came(server, team, pair, collided):
    async def test(_):
        async with another_gateway(server) as (backend, feed):
            reader, author = [await backend.access.authenticate(one.token) for one in pair]
            wanted = signals.DiffWanted("ab" * 16, reader.member, reader.id, "cd" * 32, collided["id"], False)
            await backend.kafka.signal(team.pod, wanted)
            assert await eventually(lambda: backend.db.updates.find_one({"pod": team.pod, "update": "asked"}), 20)
            await feed.log.catch_up(team.pod)
            await feed.recall_requests(team.pod)
            assert feed.diffs.answer(wanted.request, author, DiffAnswer(sealed=b"sealed")).member == reader.member

    server.with_kafka(test)


def test_updates_from_before_it_took_the_partition_up_are_not_sent_as_news(server, team, collided, monkeypatch):
    async def still_at_the_start(_):
        return defaultdict(Cursor)

    async def test(_):
        async with another_gateway(server) as (backend, feed):

            def plan(note):
                answer = signals.Answered("alice", collided["id"], "accepted", first="bob", note=note)
                return backend.kafka.signal(team.pod, answer)

            await plan("old")
            assert await eventually(lambda: backend.db.updates.find_one({"pod": team.pod, "plan.note": "old"}), 20)
            feed.listeners[team.pod][queue := asyncio.Queue()] = "device"
            await (await feed.log.serve(team.pod)).caught_up.wait()
            await plan("new")
            assert (await asyncio.wait_for(queue.get(), 20)).plan.note == "new"

    monkeypatch.setattr(log_reader, "load_cursors", still_at_the_start)
    server.with_kafka(test)


def test_only_a_client_behind_a_proxy_is_told_its_partition(server, team):
    async def partition(kafka):
        return kafka.partition_of(team.pod)

    api = team.api("alice")
    assert not api.get("/v1/tasks").cookies
    assert dict(api.get("/v1/tasks", headers=PROXIED).cookies) == {
        "podmate_partition": str(server.with_kafka(partition))
    }
    assert not api.get("/v1/tasks", headers=PROXIED).cookies
    assert not httpx.get(f"{server.url}/v1/tasks", headers=PROXIED, trust_env=False).cookies


@pytest.mark.parametrize(("headers", "cookies"), [({}, [False]), (PROXIED, [False, True])])
def test_a_stream_is_opened_again_once_the_client_knows_its_partition(server, team, pair, headers, cookies):
    client, sent = Client(server.url, pair[0].token), []
    client._http.headers.update(headers)
    client._http.event_hooks["request"] = [lambda request: sent.append("cookie" in request.headers)]
    assert next(client.neighbourhood()).members and sent == cookies
