"""Guarded reads and writes of the projected documents.

A worker can be paused and wake after another has taken over. So a write names the position of the document that it
was computed from, and fails if the stored one has moved: an older state can never replace a newer one.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import bson
from pymongo import ASCENDING, DESCENDING, ReplaceOne
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import BulkWriteError, DuplicateKeyError

from projections.fold import POSITION, Key
from projections.records import Document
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
    ("lessons", ["status", *_NEWEST]),
    ("mutes", ["status", "member"]),
    ("outcomes", []),
    ("screens", ["status"]),
    ("tasks", ["open", *_NEWEST]),
    ("graph_nodes", ["id"]),
    ("graph_edges", ["source"]),
    ("graph_edges", ["target"]),
]


async def ensure_indexes(db: Database) -> None:
    for collection, fields in _INDEXES:
        await db[collection].create_index(["pod", *fields])


async def load(db: Database, keys: Iterable[Key]) -> dict[Key, Document]:
    documents = {}
    for collection, ids in _by_collection(keys).items():
        for start in range(0, len(ids), IDS_PER_QUERY):
            async for document in db[collection].find({"_id": {"$in": ids[start : start + IDS_PER_QUERY]}}):
                documents[collection, document["_id"]] = document
    return documents


async def save(db: Database, before: dict[Key, Document], after: dict[Key, Document]) -> set[Key]:
    """Write the documents that differ. Returns those that someone else has changed since `before` was read."""
    refused: set[Key] = set()
    for collection, ids in _by_collection(
        key for key in after if after[key] != before.get(key) and _fits(after[key])
    ).items():
        # When the guard does not match, the upsert collides with the stored `_id`.
        writes = [
            ReplaceOne(
                {"_id": id_, POSITION: before.get((collection, id_), {}).get(POSITION)}, after[collection, id_], True
            )
            for id_ in ids
        ]
        try:
            await db[collection].bulk_write(writes, ordered=False)
        except BulkWriteError as failure:
            errors = failure.details["writeErrors"]
            if not errors or any(error["code"] != DUPLICATE_KEY for error in errors):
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


def _fits(document: Document) -> bool:
    """Mongo would refuse it at every restart, and so hold up every pod."""
    fits = len(bson.encode(document)) <= MAX_DOCUMENT_BYTES
    if not fits:
        log.warning("A document of the pod %s is too large for Mongo, and is left as it was", document.get("pod"))
    return fits


def _by_collection(keys: Iterable[Key]) -> dict[str, list[str]]:
    """`pods` comes last, so that whoever waits for a pod to change finds the rest in place."""
    grouped = defaultdict(list)
    for collection, id_ in sorted(set(keys), key=lambda key: (key[0] == "pods", key)):
        grouped[collection].append(id_)
    return grouped
