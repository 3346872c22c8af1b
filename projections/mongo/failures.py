"""The pods with a record that could not be folded, stored or drawn. It is left out, so that every pod can go on.

Their views say so until a rebuild gets through all their records.
"""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pymongo.errors import PyMongoError

from projections.folds.fold import POSITION
from projections.mongo.store import Database
from schemas.errors import PodmateError

log = logging.getLogger(__name__)


def is_the_records(error: Exception) -> bool:
    """Mongo's and the disk's troubles are not: the same work succeeds when it is tried again."""
    return not isinstance(error, PyMongoError | PodmateError | OSError)


async def note(db: Database, pod: str, offset: int, error: Exception) -> None:
    log.error("The record of the pod %s at offset %d cannot be projected, and is left out", pod, offset, exc_info=error)
    change = {"$max": {POSITION: offset}, "$set": {"pod": pod, "cause": type(error).__name__}}
    await db.failures.update_one({"_id": pod}, change, upsert=True)


@asynccontextmanager
async def noted(db: Database, pod: str, offset: int) -> AsyncIterator[None]:
    try:
        yield
    except Exception as error:
        if not is_the_records(error):
            raise
        await note(db, pod, offset, error)


async def has_failed(db: Database, pod: str) -> bool:
    return await db.failures.find_one({"_id": pod}) is not None
