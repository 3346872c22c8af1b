"""What several of each store rely on, as far as one of each can show it. `tests/faults` has three."""

import asyncio
import secrets
import socket
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from podmate.server.backend import connect
from schemas.topics import INTERVENTIONS, SIGNALS, UPDATES
from streams.kafka.client import Kafka
from tests.support.servers import PARTITIONS, run_apart


def test_brokers_that_never_answer_hold_up_no_client(server):
    async def read(brokers):
        async with Kafka.connect(brokers, server.addresses.kafka_login, PARTITIONS) as kafka:
            offset = await kafka.send(SIGNALS, 0, "none", b"sent")
            return [value async for _, value in kafka.read(SIGNALS, 0, offset, offset + 1)]

    with ExitStack() as made:
        silent = [made.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(9)]
        brokers = [*(f"127.0.0.1:{one.getsockname()[1]}" for one in silent), server.addresses.kafka]
        assert run_apart(read(",".join(brokers))) == [b"sent"]


@pytest.mark.parametrize(
    ("given", "wanted"), [("", ("majority", "majority")), ("/?w=1&readConcernLevel=local", (1, "local"))]
)
def test_mongo_is_asked_for_a_majority_unless_its_address_says_otherwise(server, given, wanted):
    async def concerns():
        async with connect(replace(server.addresses, mongo=server.addresses.mongo + given)) as backend:
            return [(db.write_concern.document, db.read_concern.level) for db in (backend.db, backend.access.db)]

    assert run_apart(concerns()) == [({"w": wanted[0], "j": True}, wanted[1])] * 2


def test_a_groups_place_in_one_topic_is_not_taken_for_its_place_in_another(server):
    async def places(kafka):
        group, offsets = f"test-{secrets.token_hex(4)}", {INTERVENTIONS: 3, UPDATES: 7}
        for topic, offset in offsets.items():
            await kafka.commit(group, topic, 0, offset)
        return await asyncio.gather(*(kafka.committed(group, topic) for topic in offsets))

    assert server.with_kafka(places) == [{0: 3}, {0: 7}]
