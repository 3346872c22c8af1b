"""The decide stage's snapshots in the private database, where a worker on any machine finds them."""

import asyncio
import logging
import zlib
from contextlib import suppress

from pymongo.errors import PyMongoError

from projections.mongo.store import MAX_DOCUMENT_BYTES, Database

PATIENCE_SECONDS = 2

log = logging.getLogger("podmate")


class MongoSnapshots:
    """With `read_only`, for a stage that folds the same state, and need not save it a second time."""

    def __init__(self, private: Database, read_only: bool = False) -> None:
        self._snapshots = private.snapshots
        self._read_only = read_only

    async def get(self, partition: int, edition: str, beyond: int) -> bytes | None:
        wanted = {"_id": partition, "edition": edition, "offset": {"$gt": beyond}}
        with suppress(PyMongoError, TimeoutError, zlib.error):
            async with asyncio.timeout(PATIENCE_SECONDS):
                found = await self._snapshots.find_one(wanted)
            return zlib.decompress(found["packed"]) if found else None
        return None

    async def put(self, partition: int, edition: str, offset: int, snapshot: bytes) -> None:
        if self._read_only:
            return
        packed = await asyncio.to_thread(zlib.compress, snapshot, 1)
        if len(packed) > MAX_DOCUMENT_BYTES:
            log.warning("The state of partition %d is too large to share, so another machine starts slowly", partition)
            return
        with suppress(PyMongoError):
            await self._snapshots.replace_one(
                {"_id": partition}, {"edition": edition, "offset": offset, "packed": packed}, upsert=True
            )

    async def clear(self, partition: int) -> None:
        await self._snapshots.delete_one({"_id": partition})
