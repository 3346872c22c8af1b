"""Lets one process erase at a time. Of two, each would delete the other's copies as originals."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

from pymongo.errors import DuplicateKeyError, PyMongoError

from podmate.server.backend import eventually
from podmate.server.health import BEAT_SECONDS, GONE_AFTER
from projections.mongo.store import Database
from schemas.errors import PodmateError


@asynccontextmanager
async def lease(private: Database) -> AsyncIterator[None]:
    """Waits for that of a killed process to run out."""
    holder = secrets.token_hex(8)

    async def take() -> bool:
        now = datetime.now(UTC)
        free = {"_id": "erasure", "at": {"$lt": now - GONE_AFTER}}
        try:
            await private.leases.update_one(free, {"$set": {"holder": holder, "at": now}}, upsert=True)
        except DuplicateKeyError:
            return False
        return True

    async def renew() -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            with suppress(PyMongoError):
                await private.leases.update_one({"holder": holder}, {"$set": {"at": datetime.now(UTC)}})

    if not await eventually(take, GONE_AFTER.total_seconds() + BEAT_SECONDS):
        raise PodmateError("Another `podmate erase` is running: wait for it to end, and run this again.")
    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
        with suppress(PyMongoError):
            await private.leases.delete_one({"holder": holder})
