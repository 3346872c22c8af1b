"""Guarded reads and writes of the projected documents.

A worker can be paused and wake after another has taken over. So a write names the position of the document that it
was computed from, and fails if the stored one has moved: an older state can never replace a newer one.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Any

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import ASCENDING, DESCENDING, DeleteOne, IndexModel, InsertOne, ReplaceOne
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import BulkWriteError, DuplicateKeyError

from projections.folds.fold import POSITION, Key
from projections.folds.records import Document
from projections.mongo.finds import Find, find_all
from schemas.log import Cursor

Database = AsyncDatabase[Document]

DUPLICATE_KEY = 11000
IDS_PER_QUERY = 500
MAX_DOCUMENT_BYTES = 15 * 2**20

log = logging.getLogger(__name__)

_NEWEST = [(POSITION, DESCENDING), ("_id", ASCENDING)]
# Every query that a view or a request makes reads only the documents that it returns, or only live ones.
_INDEXES: list[tuple[str, list[str | tuple[str, int]]]] = [
    ("engineer_states", ["status"]),
    ("engineer_states", ["member", "reported_at"]),
    ("observations", ["current", *_NEWEST]),
    ("collisions", ["status", "kind", "serious", *_NEWEST]),
    ("interventions", ["status"]),
    ("interventions", ["episode"]),
    ("interventions", ["at"]),
    ("updates", ["id"]),
    ("updates", ["final", "at"]),
    ("missed", ["at"]),
    ("lessons", ["status", *_NEWEST]),
    ("lessons", ["status", "subject.path"]),
    ("lessons", ["status", "choice"]),
    ("mutes", ["status", "member"]),
    ("outcomes", []),
    ("screens", ["status"]),
    ("tasks", ["open", *_NEWEST]),
    ("graph_nodes", ["id"]),
    ("graph_edges", ["source"]),
    ("graph_edges", ["target"]),
]


async def ensure_indexes(db: Database) -> None:
    for collection, indexes in groupby(_INDEXES, key=lambda index: index[0]):
        await db[collection].create_indexes([IndexModel(["pod", *fields]) for _, fields in indexes])


async def load(db: Database, keys: Iterable[Key]) -> dict[Key, Document]:
    documents: dict[Key, Document] = {}
    wanted = [*keys]
    for start in range(0, len(wanted), IDS_PER_QUERY):
        grouped = _by_collection(wanted[start : start + IDS_PER_QUERY])
        found = await find_all(db, {name: Find(name, {"_id": {"$in": ids}}) for name, ids in grouped.items()})
        documents |= {(name, one["_id"]): one for name, some in found.items() for one in some}
    return documents


async def save(db: Database, before: dict[Key, Document], after: dict[Key, Document]) -> set[Key]:
    """Write the documents that differ. Returns those that someone else has changed since `before` was read."""

    def guard(key: Key) -> Document | None:
        return {POSITION: before[key].get(POSITION)} if key in before else None

    return await _write(db, {key: new for key, new in after.items() if new != before.get(key)}, guard)


async def overrule(db: Database, before: dict[Key, Document], wanted: Mapping[Key, Document | None]) -> set[Key]:
    """As `save`, for documents that come from the log alone: they also replace any that is not newer. None deletes."""
    for collection, ids in _by_collection(key for key in wanted if wanted[key] is None and key in before).items():
        gone = [DeleteOne({"_id": id_, POSITION: before[collection, id_].get(POSITION)}) for id_ in ids]
        await db[collection].bulk_write(gone, ordered=False)
    changed = {key: new for key, new in wanted.items() if new and new != before.get(key)}

    def guard(key: Key) -> Document | None:
        return {"$or": [{POSITION: before[key].get(POSITION)}, _not_newer(changed[key])]} if key in before else None

    return await _write(db, changed, guard)


async def advance(db: Database, documents: dict[Key, Document]) -> None:
    """Write documents that come from the log alone, unread, over any that is not newer."""
    await _write(db, documents, lambda key: _not_newer(documents[key]))


def _not_newer(document: Document) -> Document:
    return {POSITION: {"$not": {"$gt": document[POSITION]}}}


async def _write(db: Database, documents: dict[Key, Document], guard: Callable[[Key], Document | None]) -> set[Key]:
    """One with no guard must be new. Inserting those is several times faster."""

    def operation(key: Key) -> object:
        # When the guard does not match, the upsert collides with the stored `_id`.
        where = guard(key)
        return ReplaceOne({"_id": key[1]} | where, encoded[key], True) if where else InsertOne(encoded[key])

    async def write(collection: str, ids: list[str]) -> None:
        writes = [operation((collection, id_)) for id_ in ids]
        refused.update([(collection, ids[index]) for index in await _refused(db, collection, writes)])

    refused: set[Key] = set()
    encoded = {key: raw for key, document in documents.items() if (raw := _encoded(document)) is not None}
    grouped = _by_collection(encoded)
    pods = grouped.pop("pods", [])
    # Together, so that they wait for Mongo's journal once.
    await asyncio.gather(*(write(collection, ids) for collection, ids in grouped.items()))
    # Last, so that whoever waits for a pod to change finds the rest in place.
    await write("pods", pods)
    return refused


async def _refused(db: Database, collection: str, writes: list[Any]) -> list[int]:
    """Makes the writes, and returns the indexes of those whose `_id` was taken."""
    try:
        if writes:
            await db[collection].bulk_write(writes, ordered=False)
    except BulkWriteError as failure:
        errors = failure.details["writeErrors"]
        # With a write concern error, the writes that were not refused may yet be undone.
        if failure.details["writeConcernErrors"] or any(error["code"] != DUPLICATE_KEY for error in errors):
            raise
        return [error["index"] for error in errors]
    return []


async def save_unless_newer(db: Database, collection: str, document: Document) -> bool:
    guard = {"_id": document["_id"], POSITION: {"$lt": document[POSITION]}}
    try:
        await db[collection].replace_one(guard, document, upsert=True)
    except DuplicateKeyError:
        return False
    return True


def cursor_document(partition: int, cursor: Cursor) -> Document:
    return {"_id": str(partition), POSITION: cursor.offset, "head": cursor.head}


async def move_cursors(db: Database, moves: Mapping[int, tuple[Cursor, Cursor]]) -> None:
    """Only from where this worker found each. If the database was dropped meanwhile, they must stay lost too."""
    writes = [
        ReplaceOne({"_id": str(n), POSITION: start.offset}, cursor_document(n, end), upsert=start.offset == 0)
        for n, (start, end) in moves.items()
    ]
    await _refused(db, "cursors", writes)


async def load_cursors(db: Database) -> defaultdict[int, Cursor]:
    stored = {int(cursor["_id"]): Cursor(cursor[POSITION], cursor["head"]) async for cursor in db.cursors.find()}
    return defaultdict(Cursor, stored)


class _Encoded(RawBSONDocument):
    def __bool__(self) -> bool:
        """The driver asks, and would decode it all again to count its fields."""
        return True


def _encoded(document: Document) -> RawBSONDocument | None:
    """None if it is too large: Mongo would refuse it at every restart, and so hold up every pod."""
    if len(encoded := bson.encode(document)) <= MAX_DOCUMENT_BYTES:
        return _Encoded(encoded)
    log.warning("A document of the pod %s is too large for Mongo, and is left as it was", document.get("pod"))
    return None


def _by_collection(keys: Iterable[Key]) -> dict[str, list[str]]:
    """`pods` comes last, so that whoever waits for a pod to change finds the rest in place."""
    grouped = defaultdict(list)
    for collection, id_ in sorted(set(keys), key=lambda key: (key[0] == "pods", key[0], str(key[1]))):
        grouped[collection].append(id_)
    return grouped
