"""Which of a deployment's processes are running, and how far each stage has read.

Each process notes that in the private database every few seconds, so the gateway's metrics and `podmate doctor` cover
them all, and no worker needs a port.
"""

import asyncio
import os
import secrets
import socket
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, get_args

from pymongo import ReplaceOne
from pymongo.errors import PyMongoError

from podmate.server.backend import Backend, refuse_while_erasing
from projections.mongo.store import Database, load_cursors
from schemas.topics import DELIVER_GROUP, EVENTS, FRAMES, INTERVENTIONS, REJECTED, SIGNALS
from streams.model_calls import ModelName, model_calls

BEAT_SECONDS = 3
GONE_AFTER = timedelta(seconds=12)

SOURCES = {
    "decide": SIGNALS,
    "publish": EVENTS,
    "project": EVENTS,
    "match": EVENTS,
    "vision": FRAMES,
    "deliver": INTERVENTIONS,
}


class Heartbeat:
    """One process's beat. Each stage tells through `positions` the next offset that it will read in each partition."""

    def __init__(self, private: Database, *services: str) -> None:
        self._db = private
        self._services = {f"{socket.gethostname()}/{os.getpid()}/{secrets.token_hex(2)}/{one}": one for one in services}
        self._counted = Counter[ModelName]()
        self._placed = dict[str, dict[int, int]]()
        self.positions: dict[str, Callable[[], dict[int, int]]] = {}

    async def keep(self, on_beat: Callable[[], None]) -> None:
        """Runs until cancelled, and raises once an erasure has begun. Without Mongo, a stage goes on unseen."""
        while True:
            with suppress(PyMongoError):
                await self.beat()
            on_beat()
            await asyncio.sleep(BEAT_SECONDS)

    async def beat(self) -> None:
        # Noted before it looks, as an erasure marks itself before it looks: so one always sees the other.
        now = datetime.now(UTC)
        beats = [ReplaceOne({"_id": id_}, {"service": one, "at": now}, True) for id_, one in self._services.items()]
        await self._db.processes.bulk_write(beats)
        await refuse_while_erasing(self._db)
        for stage, ask in [*self.positions.items()]:
            positions = ask()
            calls = model_calls.copy()
            if positions != self._placed.get(stage) or calls != self._counted:
                change = {
                    "$set": {f"positions.{partition}": offset for partition, offset in positions.items()},
                    "$inc": {f"model_calls.{name}": count for name, count in (calls - self._counted).items()},
                }
                await self._db.stages.update_one({"_id": stage}, change, upsert=True)
                self._placed[stage] = positions
                self._counted = calls

    async def end(self) -> None:
        with suppress(PyMongoError, TimeoutError):
            old = {"at": {"$lt": datetime.now(UTC) - timedelta(hours=1)}}
            own = {"_id": {"$in": [*self._services]}}
            await asyncio.wait_for(self._db.processes.delete_many({"$or": [own, old]}), 1)


class Health(NamedTuple):
    """`running` is by service. `lag` is each stage's messages still to read, as of its last beat."""

    running: Counter[str]
    lag: dict[str, int]
    model_calls: dict[str, int]
    written: dict[str, int]

    @property
    def rejections(self) -> int:
        return self.written[REJECTED]


async def running(private: Database, since: datetime | None = None) -> Counter[str]:
    alive = private.processes.find({"at": {"$gt": since or datetime.now(UTC) - GONE_AFTER}})
    return Counter([process["service"] async for process in alive])


async def read_health(backend: Backend) -> Health:
    private = backend.access.db
    ends = {topic: await backend.kafka.ends(topic) for topic in {*SOURCES.values(), REJECTED}}
    stages = {stage["_id"]: stage async for stage in private.stages.find()}
    positions = {name: stages.get(name, {}).get("positions", {}) for name in SOURCES}
    positions["project"] = {str(number): cursor.offset for number, cursor in (await load_cursors(backend.db)).items()}
    delivered = await backend.kafka.committed(DELIVER_GROUP, INTERVENTIONS)
    positions["deliver"] = {str(number): offset for number, offset in delivered.items()}
    lag = {
        name: sum(max(end - positions[name].get(str(number), 0), 0) for number, end in enumerate(ends[topic]))
        for name, topic in SOURCES.items()
    }
    calls = {
        name: sum(stage.get("model_calls", {}).get(name, 0) for stage in stages.values())
        for name in get_args(ModelName)
    }
    return Health(await running(private), lag, calls, {topic: sum(offsets) for topic, offsets in ends.items()})
