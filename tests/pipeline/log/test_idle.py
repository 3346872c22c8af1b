"""An idle consumer asks Kafka less often, and is no slower for it. Here a held fetch would outlast each test."""

import asyncio
import secrets
from contextlib import asynccontextmanager, suppress

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic
from aiokafka.conn import AIOKafkaConnection
from aiokafka.protocol.fetch import FetchRequest

from podmate.server.backend import eventually
from streams.kafka import client, quiet_fetches
from streams.runtime import faust_app
from streams.runtime.handlers import Handler
from streams.runtime.stage import Stage

PATIENCE_SECONDS = 60


class Counting(Handler):
    next_offset = 0

    async def take(self, offset, value):
        self.next_offset = offset + 1


@pytest.fixture
def held(server, monkeypatch):
    """Waits until some consumer has asked Kafka to hold a fetch of so many partitions."""

    def noting(connection, request, **options):
        if isinstance(request, FetchRequest) and request._max_wait_ms == 1000 * quiet_fetches.HOLD_SECONDS:
            sizes.append(sum(len(places) for _, places in request.topics))
        return send(connection, request, **options)

    async def is_asked(partitions):
        return partitions in sizes

    async def until(partitions):
        assert await eventually(lambda: is_asked(partitions), PATIENCE_SECONDS)
        sizes.clear()

    if not server.addresses.kafka_login:
        pytest.skip("needs the Kafka of `podmate up`")
    sizes, send = [], AIOKafkaConnection.send
    monkeypatch.setattr(AIOKafkaConnection, "send", noting)
    monkeypatch.setattr(quiet_fetches, "QUIET_SECONDS", 1)
    monkeypatch.setattr(quiet_fetches, "HOLD_SECONDS", 10 * PATIENCE_SECONDS)
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 20 * PATIENCE_SECONDS)
    return until


async def new_topic(kafka):
    name = f"test-{secrets.token_hex(4)}"
    async with kafka.admin() as admin:
        await admin.create_topics([NewTopic(name, 2, 1)])
    return name


async def next_value(consumer):
    ((record,),) = (await consumer.getmany(timeout_ms=1000 * PATIENCE_SECONDS)).values()
    return record.value


def test_a_held_fetch_delays_no_record_question_or_seek(server, held):
    async def test(kafka):
        name = await new_topic(kafka)
        where = TopicPartition(name, 0)
        async with kafka.group_member(name, name) as consumer:
            await held(2)
            await kafka.send(name, 0, "pod", b"first")
            assert await next_value(consumer) == b"first"
            await held(2)
            assert await asyncio.wait_for(consumer.end_offsets([where]), PATIENCE_SECONDS) == {where: 1}
            consumer.seek(where, 0)
            assert await next_value(consumer) == b"first"

    server.with_kafka(test)


def test_a_partition_whose_records_lay_untaken_does_not_wait_for_the_others(server, held):
    async def test(kafka):
        name = await new_topic(kafka)
        await kafka.send(name, 0, "pod", b"first")
        async with kafka.group_member(name, name) as consumer:
            await asyncio.sleep(8 * quiet_fetches.QUIET_SECONDS)
            assert await next_value(consumer) == b"first"
            await kafka.send(name, 0, "pod", b"second")
            assert await next_value(consumer) == b"second"

    server.with_kafka(test)


def test_an_idle_faust_app_is_given_the_records_of_a_partition_that_it_takes_over(server, held, tmp_path):
    """Its commits show that, since the stage would find the records by itself in the end."""

    @asynccontextmanager
    async def worker(kafka, name):
        async def resume(*_):
            return Counting()

        stage, security = Stage(kafka, name, resume), kafka.security.options()
        running = faust_app.run(name, kafka.brokers, tmp_path, stage, lambda: None, security, kafka.is_alone)
        task = asyncio.create_task(running)
        try:
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    async def test(kafka):
        async def are_both_committed():
            for partition in (0, 1):
                await kafka.send(name, partition, "pod", b"{}")
            committed = await kafka.committed(f"podmate-{name}", name)
            return committed.get(0) and committed.get(1)

        name = await new_topic(kafka)
        async with worker(kafka, name):
            async with worker(kafka, name):
                await held(1)
            await held(2)
            assert await eventually(are_both_committed, PATIENCE_SECONDS)

    server.with_kafka(test)
