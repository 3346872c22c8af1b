"""Stages run by hand, on topics and a database of one test's own."""

import asyncio
import secrets
from datetime import UTC, datetime
from functools import partial

from aiokafka.admin import NewTopic
from pymongo import AsyncMongoClient

from projections.mongo.batches import fold_together
from projections.worker.partition import Partition, store_cursors
from schemas import signals
from schemas.codec import encode, parse
from schemas.log import Cursor
from schemas.topics import CONFIGS, EVENTS, SIGNALS
from streams.runtime.snapshots import Snapshots
from streams.runtime.stage import Stage
from streams.stages.decide import Decider
from streams.stages.publish import Publisher
from tests.support.given import edit, report, reported

STORY = [
    signals.Invited("alice"),
    signals.Invited("bob"),
    reported("alice", report(1, edit(10, "hers"))),
    reported("bob", report(1, edit(10, "his"))),
]


def signal(body, pod="pod"):
    return signals.Signal(pod=pod, at=datetime.now(UTC), body=body)


async def project(db, partition, cursor, messages):
    """One turn of the projection worker, on the messages that follow `cursor`."""
    place = Partition.at(partition, cursor)
    await fold_together(db, place.read(messages))
    while place.backlog:
        place.fold_backlog(db)
        await asyncio.sleep(0.01)
    for pod in [*place.undrawn]:
        await place.draw(db, pod)
    await store_cursors(db, [place])


class Crash(OSError):
    """The machine's fault, and not a record's, so nothing may pass over it."""


class Bench:
    """Topics and a database of this test's own on the real servers, with no live worker on them."""

    partitions = 1

    def __init__(self, kafka, db, folder):
        self.kafka, self.db, self.folder, self.crash_on = kafka, db, folder, None

    def partition_of(self, pod):
        return 0

    def name(self, topic):
        return f"{self.db.name}.{topic}"

    async def send(self, topic, partition, key, value):
        if topic == self.crash_on:
            self.crash_on = None
            raise Crash
        return await self.kafka.send(self.name(topic), partition, key, value)

    async def send_all(self, topic, partition, messages):
        if topic == self.crash_on:
            self.crash_on = None
            raise Crash
        return await self.kafka.send_all(self.name(topic), partition, messages)

    async def end(self, topic, partition):
        return await self.kafka.end(self.name(topic), partition)

    def read(self, topic, *where):
        return self.kafka.read(self.name(topic), *where)

    async def signal(self, *bodies):
        for body in bodies:
            await self.send(SIGNALS, 0, "pod", body if isinstance(body, bytes) else encode(signal(body)))

    async def messages(self, topic):
        return [message async for message in self.read(topic, 0, 0)]

    async def parsed(self, topic):
        return [parse(value) for _, value in await self.messages(topic)]

    def decider(self, every=2_000):
        return Stage(self, SIGNALS, partial(Decider.resume, Snapshots(self.folder, every)))

    def publisher(self):
        return Stage(self, EVENTS, Publisher.resume)

    async def drain(self, *stages):
        for stage in stages:
            await stage.tick(0, audit=True)
            while getattr(stage.handlers.get(0), "waiting", None) is not None:
                await stage.work_for(0.05)

    async def project(self, stop=None):
        await project(self.db, 0, Cursor(), (await self.messages(EVENTS))[:stop])

    async def dump(self):
        return {
            name: await self.db[name].find(sort=[("_id", 1)]).to_list()
            for name in await self.db.list_collection_names()
        }


def run_on_bench(server, tmp_path, test):
    async def prepared(kafka):
        async with AsyncMongoClient(server.addresses.mongo, tz_aware=True) as mongo:
            bench = Bench(kafka, mongo[f"test-{secrets.token_hex(4)}"], tmp_path)
            async with kafka.admin() as admin:
                await admin.create_topics([NewTopic(bench.name(topic), 1, 1) for topic in CONFIGS])
            for topic in CONFIGS:
                await bench.end(topic, 0)
            await test(bench)

    server.with_kafka(prepared)
