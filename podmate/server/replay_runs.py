"""What the log does not say of a replay: whether it is still being played, and where to start looking for it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pymongo.errors import PyMongoError

from podmate.server.backend import Backend
from projections.mongo.store import Database, load_cursors
from schemas.http.replays import ReplayState
from schemas.log import Cursor

BEAT_SECONDS = 3
GONE_AFTER = timedelta(seconds=20)


class Run(NamedTuple):
    """`start` is a place in the log before the pod's first record, unless an erasure has moved the log since."""

    state: ReplayState
    start: Cursor


async def run_of(private: Database, pod: str, run: str) -> Run:
    found = await private.replays.find_one({"_id": f"{pod}/{run}"})
    if found is None:
        return Run("ended", Cursor())
    was_killed = found["state"] == "playing" and datetime.now(UTC) - found["at"] > GONE_AFTER
    return Run("stopped" if was_killed else found["state"], Cursor(found["offset"], found["head"]))


@asynccontextmanager
async def playing(backend: Backend, pod: str, run: str) -> AsyncIterator[None]:
    start = (await load_cursors(backend.db))[backend.kafka.partition_of(pod)]

    async def note(state: ReplayState) -> None:
        noted = {"pod": pod, "state": state, "at": datetime.now(UTC), "offset": start.offset, "head": start.head}
        await backend.access.db.replays.replace_one({"_id": f"{pod}/{run}"}, noted, upsert=True)

    async def beat() -> None:
        while not over.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), BEAT_SECONDS)
            with suppress(PyMongoError):
                await note("playing")

    await note("playing")
    over = asyncio.Event()
    beating = asyncio.create_task(beat())
    state: ReplayState = "stopped"
    try:
        yield
        state = "ended"
    finally:
        # A cancelled write could still land after the last one.
        over.set()
        await beating
        await note(state)
