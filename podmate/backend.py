"""The wiring point: one connection to Kafka and one to Mongo, for any server-side command."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple, TypeVar

from pymongo import AsyncMongoClient
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure

from podmate import settings
from podmate.access import Access
from podmate.kafka import Kafka
from podmate.local.supervisor import is_alive
from projections.records import Document
from projections.store import Database
from schemas.errors import PodmateError

T = TypeVar("T")

MONGO_DOWN = "MongoDB did not answer: check that `podmate up` is running, or that PODMATE_MONGO is right."


class Backend(NamedTuple):
    kafka: Kafka
    db: Database
    access: Access


def find_servers() -> settings.Servers:
    kafka, mongo = settings.external()
    if kafka and mongo:
        return settings.Servers(kafka, mongo)
    local = settings.running(settings.data_folder())
    if local and is_alive(local.processes["up"]):
        return settings.Servers(kafka or local.servers.kafka, mongo or local.servers.mongo)
    raise PodmateError(f"No Podmate server is running on {settings.data_folder()}: start one with `podmate up`.")


@asynccontextmanager
async def connect(servers: settings.Servers) -> AsyncIterator[Backend]:
    try:
        # Without `journal`, a lone mongod acknowledges writes that a crash takes back: a token, a revocation, or
        # documents whose cursor a worker then moves on.
        mongo = AsyncMongoClient[Document](servers.mongo, tz_aware=True, journal=True, serverSelectionTimeoutMS=5_000)
    except (ConfigurationError, ValueError):
        raise PodmateError("PODMATE_MONGO is not a MongoDB address: write it as mongodb://host:port.") from None
    try:
        async with mongo, Kafka.connect(servers.kafka, settings.partitions()) as kafka:
            yield Backend(kafka, mongo.podmate, Access(mongo.podmate_private))
    except ConnectionFailure as error:
        raise PodmateError(MONGO_DOWN) from error
    except OperationFailure as error:
        raise PodmateError(f"MongoDB refused a request: {(error.details or {}).get('errmsg', error.code)}.") from error


def run(job: Callable[[Backend], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with connect(find_servers()) as backend:
            return await job(backend)

    # Its failures reach us as exceptions, and become one sentence.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    return asyncio.run(connected())


async def eventually(look: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Wait for the projections to show something. Returns the last look, which is falsy if time ran out."""
    deadline = asyncio.get_running_loop().time() + seconds
    while not (found := await look()) and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(0.03)
    return found
