"""Who rebuilds which partition, in `rebuild` in the private database.

A claim is a lease, timed by Mongo's clock, so the machines' own need not agree. It only saves work: two processes that
both take a partition for theirs do no harm, since every write is guarded.
"""

import secrets
from typing import NamedTuple

from pymongo import DeleteMany, ReplaceOne

from projections.mongo.store import Database
from projections.rebuild.repair import Repaired

LEASE_SECONDS = 20.0


class Claim(NamedTuple):
    partition: int
    holder: str


class Claims:
    def __init__(self, private: Database) -> None:
        self._partitions = private.rebuild

    async def begin(self, sizes: list[int]) -> None:
        """Every partition is to be done, whatever was done before. Those at work on an earlier one join in."""
        fresh = [ReplaceOne({"_id": n}, {"size": size}, upsert=True) for n, size in enumerate(sizes)]
        await self._partitions.bulk_write([*fresh, DeleteMany({"_id": {"$gte": len(sizes)}})])

    async def is_under_way(self) -> bool:
        return await self._partitions.find_one({"database": None}) is not None

    async def are_gone(self) -> bool:
        return await self._partitions.find_one() is None

    async def take(self, database: str) -> Claim | None:
        """The longest that is free, and not done in this database. None if there is none just now."""
        holder = secrets.token_hex(8)
        free = {"database": {"$ne": database}, "$expr": {"$lt": ["$until", "$$NOW"]}}
        mine = [{"$set": {"holder": holder, "until": _lease_end()}}]
        found = await self._partitions.find_one_and_update(free, mine, sort=[("size", -1), ("_id", 1)])
        return Claim(found["_id"], holder) if found else None

    async def renew(self, claim: Claim) -> bool:
        """False if it has been taken over."""
        renewed = await self._partitions.update_one({"holder": claim.holder}, [{"$set": {"until": _lease_end()}}])
        return renewed.matched_count > 0

    async def release(self, claim: Claim, done: Repaired | None = None) -> None:
        """One that has been taken over is left to its new holder."""
        result = {"$set": done._asdict()} if done else {}
        await self._partitions.update_one({"holder": claim.holder}, {"$unset": {"holder": 1, "until": 1}} | result)

    async def results(self, database: str) -> list[Repaired] | None:
        """None until every partition is done in this database."""
        found = await self._partitions.find().to_list()
        if not found or any(one.get("database") != database for one in found):
            return None
        return [Repaired(*(one[field] for field in Repaired._fields)) for one in found]


def _lease_end() -> dict[str, object]:
    return {"$add": ["$$NOW", round(1000 * LEASE_SECONDS)]}
