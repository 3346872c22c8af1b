"""Makes Mongo equal to a fresh fold of the log, while the live workers carry on.

The log is folded aside and only the final documents are written, a few hundred at a time, so no reader sees history go
by. Each round reads Mongo first and the rest of the log second: the fold is then at least as new as anything that a
worker stored, and may replace it. A document that a worker takes further in between is refused by its guard, and taken
in the next round.
"""

from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

from projections.folds import fold
from projections.folds.fold import FOLDED, POSITION, Key
from projections.folds.records import Document
from projections.mongo import failures, store
from projections.mongo.store import IDS_PER_QUERY, Database
from projections.worker import drawing
from projections.worker.rebuild_buffer import RebuildBuffer
from schemas.events import Record
from schemas.log import Cursor, WholeRecords
from schemas.topics import EVENTS, Topics


class Rebuilt(NamedTuple):
    records: int
    documents: int
    repaired: int
    failed: tuple[str, ...] = ()
    """The pods with a record that had to be left out."""


class _Fold:
    def __init__(self, topics: Topics, documents: RebuildBuffer) -> None:
        self.topics = topics
        self.documents = documents
        self.logs = defaultdict[int, WholeRecords](lambda: WholeRecords(Cursor()))
        self.failed: dict[str, tuple[int, Exception]] = {}
        self.pods: dict[str, int] = {}
        self.records = 0
        self.late: set[Key] | None = None
        """Once the writing has begun, the documents that have changed since, and may have had their turn."""

    async def catch_up(self, pods: set[str] | None = None) -> None:
        """With the whole log, or with the partitions of these pods."""
        partitions = range(self.topics.partitions) if pods is None else sorted({*map(self.topics.partition_of, pods)})
        for partition in partitions:
            log = self.logs[partition]
            async for offset, value in self.topics.read(EVENTS, partition, log.cursor.offset):
                if record := log.advance(offset, value)[1]:
                    changed = self._apply(offset, record)
                    if self.late is not None:
                        self.late.update(key for key in changed if key[0] != "pods")
                    self.pods[record.pod] = offset
                    self.records += 1

    def _apply(self, offset: int, record: Record) -> dict[Key, Document]:
        try:
            changed = fold.changed_by(fold.keyed_changes(record), record.pod, offset, self.documents.get)
        except Exception as error:
            if not failures.is_the_records(error):
                raise
            self.failed[record.pod] = (offset, error)
            changed = {}
        self.documents.update(changed)
        return changed


async def rebuild(db: Database, topics: Topics) -> Rebuilt:
    with closing(RebuildBuffer()) as documents:
        fresh = _Fold(topics, documents)
        await fresh.catch_up()
        while not (rebuilt := await _write(db, fresh)):
            pass
        return rebuilt


async def _write(db: Database, fresh: _Fold) -> Rebuilt | None:
    """None if the database was dropped meanwhile."""
    await store.ensure_indexes(db)
    identity = await _identity(db)
    earlier = {("cursors", one["_id"]): one async for one in db.cursors.find()}
    await fresh.catch_up()
    # Each document is written as it stands by then, so all of them are in place only up to here.
    cursors = {n: log.between for n, log in fresh.logs.items()}
    pods = dict(fresh.pods)
    fresh.late = set()

    documents = repaired = 0
    # `pods` comes last, so that whoever waits for a pod to change finds the rest in place.
    for collection in sorted(FOLDED, key=lambda name: name == "pods"):
        for ids in fresh.documents.ids(collection, IDS_PER_QUERY):
            documents += len(ids)
            repaired += await _repair(db, fresh, {(collection, id_) for id_ in ids})
        repaired += await _remove_strays(db, fresh, collection)

    await db.failures.delete_many({"_id": {"$nin": [*fresh.pods]}})
    for pod, offset in pods.items():
        await db.failures.delete_one({"_id": pod, POSITION: {"$lte": offset}})
        if pod in fresh.failed:
            await failures.note(db, pod, *fresh.failed[pod])
        async with failures.noted(db, pod, offset):
            await _redraw(db, pod, offset)
    await _remove_stray_views(db, fresh)
    for pod in dict.fromkeys([pod for name in ("graphs", *drawing.MIRRORS) for pod in await db[name].distinct("pod")]):
        await drawing.mirror(db, pod)
    if await _identity(db) != identity:
        return None
    # Last, since the workers skip to these: a rebuild that is cut short must leave the rest for them to do.
    wanted = {("cursors", str(n)): store.cursor_document(n, cursor) for n, cursor in cursors.items() if cursor.offset}
    await store.overrule(db, earlier, dict.fromkeys(earlier) | wanted)
    return Rebuilt(fresh.records, documents, repaired, tuple(await db.failures.distinct("_id")))


async def _repair(db: Database, fresh: _Fold, keys: set[Key]) -> int:
    """Returns how many differed from the log."""
    repaired = None
    while keys:
        stored = await store.load(db, keys)
        if differing := [key for key in keys if stored.get(key) != fresh.documents.get(key)]:
            await fresh.catch_up({str(id_).partition("/")[0] for _, id_ in differing})
        wanted = {key: document for key in differing if (document := fresh.documents.get(key)) != stored.get(key)}
        repaired = len(wanted) if repaired is None else repaired
        # A pod's document vouches for every record up to its position, and the worker may be far behind.
        late = fresh.late or set()
        fresh.late = set()
        await store.overrule(db, {}, {key: fresh.documents.get(key) for key in late - wanted.keys()})
        keys = await store.overrule(db, stored, wanted)
    return repaired or 0


async def _remove_strays(db: Database, fresh: _Fold, collection: str) -> int:
    removed = 0
    strays = set[Key]()
    async for stored in db[collection].find({}, {"_id": 1}, batch_size=10 * IDS_PER_QUERY):
        if fresh.documents.get(key := (collection, stored["_id"])) is None:
            strays.add(key)
        if len(strays) == IDS_PER_QUERY:
            removed = removed + await _repair(db, fresh, strays)
            strays = set()
    return removed + await _repair(db, fresh, strays)


async def _redraw(db: Database, pod: str, offset: int) -> None:
    """One pod at a time: in the time that it takes to draw them all, a busy pod has always changed again."""
    stored = await store.load(db, [(view, pod) for view in drawing.VIEWS])
    while True:
        # A worker's newer view may have been drawn from documents that were not yet repaired.
        offset = max(offset, (await db.pods.find_one({"_id": pod}, {POSITION: 1}) or {}).get(POSITION, offset))
        drawn = await drawing.derive(db, pod, offset)
        refused = await store.overrule(db, stored, {(view, pod): document for view, document in drawn.items()})
        if not refused:
            return
        stored |= await store.load(db, refused)


async def _remove_stray_views(db: Database, fresh: _Fold) -> None:
    stored = {(view, one["_id"]): one for view in drawing.VIEWS async for one in db[view].find({}, {POSITION: 1})}
    await fresh.catch_up()
    await store.overrule(db, stored, dict.fromkeys(key for key in stored if key[1] not in fresh.pods))


async def _identity(db: Database) -> object:
    """Changes when the database is dropped."""
    return [found["info"].get("uuid") async for found in await db.list_collections(filter={"name": "graph_nodes"})]
