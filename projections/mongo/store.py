"""Guarded reads and writes of the projected documents.

A worker can be paused and wake after another has taken over. So a write names the position of the document that it
was computed from, and fails if the stored one has moved: an older state can never replace a newer one.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import ASCENDING, DESCENDING, DeleteOne, IndexModel, InsertOne, ReplaceOne
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import BulkWriteError, DuplicateKeyError

from projections.folds.fold import POSITION, Key
from projections.folds.records import Document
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
    documents = {}
    for collection, ids in _by_collection(keys).items():
        for start in range(0, len(ids), IDS_PER_QUERY):
            async for document in db[collection].find({"_id": {"$in": ids[start : start + IDS_PER_QUERY]}}):
                documents[collection, document["_id"]] = document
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
    refused: set[Key] = set()
    encoded = {key: raw for key, document in documents.items() if (raw := _encoded(document)) is not None}
    for collection, ids in _by_collection(encoded).items():
        # When the guard does not match, the upsert collides with the stored `_id`.
        writes: list[Any] = [
            ReplaceOne({"_id": key[1]} | where, encoded[key], True)
            if (where := guard(key))
            else InsertOne(encoded[key])
            for key in ((collection, id_) for id_ in ids)
        ]
        try:
            await db[collection].bulk_write(writes, ordered=False)
        except BulkWriteError as failure:
            errors = failure.details["writeErrors"]
            # With a write concern error, the writes that were not refused may yet be undone.
            if failure.details["writeConcernErrors"] or any(error["code"] != DUPLICATE_KEY for error in errors):
                raise
            refused.update((collection, ids[error["index"]]) for error in errors)
    return refused


async def save_unless_newer(db: Database, collection: str, document: Document) -> None:
    with suppress(DuplicateKeyError):
        guard = {"_id": document["_id"], POSITION: {"$lt": document[POSITION]}}
        await db[collection].replace_one(guard, document, upsert=True)


def cursor_document(partition: int, cursor: Cursor) -> Document:
    return {"_id": str(partition), POSITION: cursor.offset, "head": cursor.head}


async def move_cursor(db: Database, partition: int, start: Cursor, end: Cursor) -> None:
    """Only from where this worker found it. If the database was dropped meanwhile, the cursor must stay lost too."""
    with suppress(DuplicateKeyError):
        found = {"_id": str(partition), POSITION: start.offset}
        await db.cursors.replace_one(found, cursor_document(partition, end), upsert=start.offset == 0)


async def load_cursors(db: Database) -> defaultdict[int, Cursor]:
    stored = {int(cursor["_id"]): Cursor(cursor[POSITION], cursor["head"]) async for cursor in db.cursors.find()}
    return defaultdict(Cursor, stored)


def _encoded(document: Document) -> RawBSONDocument | None:
    """None if it is too large: Mongo would refuse it at every restart, and so hold up every pod."""
    if len(encoded := bson.encode(document)) <= MAX_DOCUMENT_BYTES:
        return RawBSONDocument(encoded)
    log.warning("A document of the pod %s is too large for Mongo, and is left as it was", document.get("pod"))
    return None


def _by_collection(keys: Iterable[Key]) -> dict[str, list[str]]:
    """`pods` comes last, so that whoever waits for a pod to change finds the rest in place."""
    grouped = defaultdict(list)
    for collection, id_ in sorted(set(keys), key=lambda key: (key[0] == "pods", key[0], str(key[1]))):
        grouped[collection].append(id_)
    return grouped
