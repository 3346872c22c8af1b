"""The wiring point: one connection to Kafka and one to Mongo, for any server-side command."""

import asyncio
import logging
import re
import shlex
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TypeVar

from pymongo import AsyncMongoClient
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure

from connectors.files import free_space
from podmate import settings
from podmate.server.accounts.access import Access
from podmate.server.processes import is_alive
from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.errors import PodmateError
from streams.kafka.client import Kafka

T = TypeVar("T")

_NOT_ALLOWED = (13, 18)

# Without `journal`, a lone mongod acknowledges writes that a crash takes back: a token, a revocation, or documents
# whose cursor a worker then moves on.
_ALWAYS = {"journal": True, "serverSelectionTimeoutMS": 5_000}
_UNLESS_GIVEN = {
    # A primary that is cut off takes writes for a while, and they are undone when it returns. None of them may be
    # acknowledged, or read by a worker that would take them for done.
    "w": "majority",
    "readConcernLevel": "majority",
    # Requests to a member that has gone silent end when it has missed a heartbeat by this timeout.
    "heartbeatFrequencyMS": 5_000,
    "connectTimeoutMS": 5_000,
}
# A lone mongod on this machine has no election to announce, so it needs no second connection that waits for one.
_UNLESS_GIVEN_HERE = _UNLESS_GIVEN | {"serverMonitoringMode": "poll"}

MONGO_DOWN = "MongoDB did not answer: check that `podmate up` is running, or that PODMATE_MONGO is right."


class Erasing(PodmateError):
    """Nothing else may touch the log until it has finished."""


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
        if free_space.has_less_than(free_space.FULL_BYTES, data := settings.data_folder()):
            raise PodmateError(f"The disk of {data} is full: the server carries on once you make room there.")
        own = local.servers
        login = own.kafka_login if kafka in (None, own.kafka) else None
        return settings.Servers(kafka or own.kafka, mongo or own.mongo, login)
    raise PodmateError(f"No Podmate server is running on {settings.data_folder()}: start one with `podmate up`.")


def _mongo_options(address: str) -> dict[str, Any]:
    given = re.findall(r"[?&;](\w+)=", address.lower())
    usual = _UNLESS_GIVEN_HERE if re.search(r"[/@]127\.0\.0\.1:\d+$", address) and "," not in address else _UNLESS_GIVEN
    return _ALWAYS | {name: value for name, value in usual.items() if name.lower() not in given}


@asynccontextmanager
async def connect(servers: settings.Servers) -> AsyncIterator[Backend]:
    try:
        mongo = AsyncMongoClient[Document](servers.mongo, tz_aware=True, **_mongo_options(servers.mongo))
    except (ConfigurationError, ValueError):
        form = "mongodb://[user:password@]host:port, with the password percent-encoded"
        raise PodmateError(f"PODMATE_MONGO is not a MongoDB address: write it as {form}.") from None
    try:
        async with mongo, Kafka.connect(servers.kafka, servers.kafka_login, settings.partitions()) as kafka:
            yield Backend(kafka, mongo.podmate, Access(mongo.podmate_private))
    except ConnectionFailure as error:
        raise PodmateError(MONGO_DOWN) from error
    except OperationFailure as error:
        cause = str((error.details or {}).get("errmsg", error.code)).rstrip(".")
        hint = ": check the user and the password in PODMATE_MONGO" * (error.code in _NOT_ALLOWED)
        raise PodmateError(f"MongoDB refused a request ({cause}){hint}.") from error


def erase_command(erasure: Document) -> str:
    return shlex.join(["podmate", "erase", erasure["pod"], *filter(None, [erasure["member"]])])


async def refuse_while_erasing(private: Database) -> None:
    if erasure := await private.erasure.find_one():
        command = erase_command(erasure)
        raise Erasing(f"An erasure is under way. If it was cut short, finish it by running `{command}` again.")


def run(job: Callable[[Backend], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with connect(find_servers()) as backend:
            await refuse_while_erasing(backend.access.db)
            return await job(backend)

    # Its failures reach us as exceptions, and become one sentence.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    return asyncio.run(connected())


async def eventually(look: Callable[[], Awaitable[T]], seconds: float) -> T:
    """Wait for the projections to show something. Returns the last look, which is falsy if time ran out."""
    clock = asyncio.get_running_loop().time
    began = clock()
    while not (found := await look()) and (waited := clock() - began) < seconds:
        # Ever less often, or the requests that wait would keep a slow Mongo from catching up.
        await asyncio.sleep(min(max(waited / 4, 0.03), 0.25))
    return found
