"""A whole rebuild: alone, or shared with any number of other processes."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from pymongo.errors import PyMongoError

from projections.mongo.store import Database
from projections.rebuild.claims import Claim, Claims
from projections.rebuild.repair import Repaired, identity, repair
from schemas.errors import PodmateError
from schemas.topics import Topics

RENEW_SECONDS = 3.0
POLL_SECONDS = 0.2
RELEASE_SECONDS = 1.0


class Rebuilt(NamedTuple):
    records: int
    documents: int
    repaired: int
    failed: tuple[str, ...] = ()
    """The pods with a record that had to be left out."""


async def rebuild(db: Database, topics: Topics) -> Rebuilt:
    """Every partition, in this process."""
    done: dict[int, Repaired] = {}
    while True:
        database = await identity(db)
        left = [n for n in range(topics.partitions) if n not in done or done[n].database != database]
        if not left:
            return await _in_all(db, done.values())
        for partition in left:
            done[partition] = await repair(db, topics, partition)


async def share(db: Database, topics: Topics, claims: Claims) -> Rebuilt:
    """Takes one partition after another. Stays until all are done, in case another's holder dies."""
    while True:
        database = await identity(db)
        if claim := await claims.take(database):
            await _hold(db, topics, claims, claim)
        elif results := await claims.results(database):
            return await _in_all(db, results)
        elif await claims.are_gone():
            raise PodmateError("The rebuild's notes in `podmate_private` are gone: run `podmate rebuild` again.")
        else:
            await asyncio.sleep(POLL_SECONDS)


async def _hold(db: Database, topics: Topics, claims: Claims, claim: Claim) -> None:
    """Until the partition is done, or someone else has it."""
    work = asyncio.create_task(repair(db, topics, claim.partition))
    try:
        while (await asyncio.wait([work], timeout=RENEW_SECONDS))[1]:
            if not await claims.renew(claim):
                return
        await claims.release(claim, work.result())
    except BaseException:
        # So that the others need not wait for the lease to run out.
        with suppress(PyMongoError, TimeoutError):
            await asyncio.wait_for(claims.release(claim), RELEASE_SECONDS)
        raise
    finally:
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)


async def _in_all(db: Database, parts: Collection[Repaired]) -> Rebuilt:
    return Rebuilt(
        sum(part.records for part in parts),
        sum(part.documents for part in parts),
        sum(part.repaired for part in parts),
        tuple(await db.failures.distinct("_id")),
    )
