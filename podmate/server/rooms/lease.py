"""Which bridge serves a pod. Two in one room would throw each other out for ever, so the second stands by."""

import secrets
from datetime import UTC, datetime, timedelta

from pymongo.errors import DuplicateKeyError

from projections.folds.records import Document
from projections.mongo.store import Database

RENEW_SECONDS = 1.0
LASTS = timedelta(seconds=8)


class Lease:
    def __init__(self, private: Database, pod: str) -> None:
        self._bridges = private.bridges
        self._pod = pod
        self._holder = secrets.token_hex(8)

    async def hold(self, joined: bool = False, voice: bool = False) -> bool:
        """Takes or renews it, and tells the pages whether the bridge is in the rooms and can speak."""
        now = datetime.now(UTC)
        free = {"_id": self._pod, "$or": [{"holder": self._holder}, {"until": {"$lte": now}}]}
        held = {"holder": self._holder, "until": now + LASTS, "joined": joined, "voice": voice}
        try:
            await self._bridges.replace_one(free, held, upsert=True)
        except DuplicateKeyError:
            return False
        return True

    async def release(self) -> None:
        await self._bridges.delete_one({"_id": self._pod, "holder": self._holder})


async def bridge_of(private: Database, pod: str) -> Document | None:
    return await private.bridges.find_one({"_id": pod, "joined": True, "until": {"$gt": datetime.now(UTC)}})
