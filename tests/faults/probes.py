"""Asks the deployment for fresh cards, to learn whether all of it works."""

import asyncio
from contextlib import suppress
from itertools import count

from pymongo.errors import PyMongoError

from schemas import signals
from schemas.topics import INTERVENTIONS
from streams.kafka.client import KafkaUnavailable
from tests.faults.checks import parsed
from tests.faults.cluster import PARTITIONS, until
from tests.faults.load import value_of
from tests.support.given import edit, report, reported

_numbers = count()


async def conflicts(load):
    """One in each partition, in new pods: a record for another would have its views drawn afresh, and hide damage."""

    async def send(partition):
        pod = next(name for number in _numbers if load.kafka.partition_of(name := f"probe-{number}") == partition)
        for member in ("ann", "ben"):
            for body in (signals.Invited(member), reported(member, report(1, edit(10, member)))):
                await load.send(pod, value_of(pod, body))
        return pod

    return await asyncio.gather(*map(send, range(PARTITIONS)))


async def served(load, despite):
    """Returns once those conflicts are published and in Mongo, and every gateway has granted a request since."""
    kafka, gateways = load.kafka, load.gateways

    async def ends():
        with suppress(KafkaUnavailable):
            return await kafka.ends(INTERVENTIONS)

    read = await until(ends, f"Kafka to answer despite {despite}")
    pods = await conflicts(load)
    unpublished, before = dict(enumerate(pods)), gateways.served.copy()

    async def are_stored():
        with suppress(PyMongoError):
            return await load.backend.db.interventions.count_documents({"pod": {"$in": pods}}) == len(pods)

    async def are_published():
        with suppress(KafkaUnavailable):
            for partition, pod in [*unpublished.items()]:
                async for offset, value in kafka.read(INTERVENTIONS, partition, read[partition]):
                    read[partition] = offset + 1
                    if parsed(value).get("pod") == pod:
                        unpublished.pop(partition, None)
        return not unpublished

    async def are_granted():
        return len(gateways.served - before) == len(gateways.urls)

    await until(are_stored, f"new cards to reach Mongo despite {despite}")
    await until(are_published, f"new cards to be published despite {despite}")
    await until(are_granted, f"every gateway to grant a request despite {despite}")
