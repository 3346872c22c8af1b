"""Makes Mongo equal to a fresh fold of the log, while the live workers carry on.

The log is folded in memory and only the final documents are written, so no reader sees history go by. Each round
reads Mongo first and the rest of the log second: the fold is then at least as new as anything that a worker stored,
and may replace it. A document that a worker changes in between is refused by its guard and taken in the next round.
"""

from collections import defaultdict
from typing import NamedTuple

from projections import fold, store, views
from projections.fold import FOLDED, POSITION, Key
from projections.records import Document
from projections.store import Database
from schemas.log import Cursor, advance
from schemas.topics import EVENTS, Topics


class Rebuilt(NamedTuple):
    records: int
    documents: int
    repaired: int


class _Fold:
    def __init__(self, topics: Topics) -> None:
        self.topics = topics
        self.cursors: defaultdict[int, Cursor] = defaultdict(Cursor)
        self.documents: dict[Key, Document] = {}
        self.records = 0

    async def catch_up(self) -> None:
        for partition in range(self.topics.partitions):
            async for offset, value in self.topics.read(EVENTS, partition, self.cursors[partition].offset):
                self.cursors[partition], record = advance(self.cursors[partition], offset, value)
                if record:
                    fold.apply(self.documents, offset, record)
                    self.records += 1


async def rebuild(db: Database, topics: Topics) -> Rebuilt:
    await store.ensure_indexes(db)
    fresh = _Fold(topics)
    await fresh.catch_up()
    stored = await _everything(db, FOLDED)
    derived = await _everything(db, (*views.VIEWS, "cursors"))
    await fresh.catch_up()

    # Later rounds write only what was refused, so everything is in place only up to here.
    cursors = {str(n): store.cursor_document(n, cursor) for n, cursor in fresh.cursors.items() if cursor.offset}
    pods = {id_: document[POSITION] for (name, id_), document in fresh.documents.items() if name == "pods"}

    pending = stored.keys() | fresh.documents.keys()
    repaired = sum(stored.get(key) != fresh.documents.get(key) for key in pending)
    while pending := await _replace(db, stored, {key: fresh.documents.get(key) for key in pending}):
        stored = await store.load(db, pending)
        await fresh.catch_up()

    for pod, offset in pods.items():
        await _redraw(db, derived, pod, offset)
    strays = (key for key in derived if key[0] != "cursors" and ("pods", key[1]) not in fresh.documents)
    await _replace(db, derived, dict.fromkeys(strays))
    mirrored = [pod for name in ("graphs", *views.MIRRORS) for pod in await db[name].distinct("pod")]
    for pod in dict.fromkeys(mirrored):
        await views.mirror(db, pod)
    # Last, since the workers skip to these: a rebuild that is cut short must leave the rest for them to do.
    earlier = dict.fromkeys(key for key in derived if key[0] == "cursors")
    await _replace(db, derived, earlier | {("cursors", id_): cursor for id_, cursor in cursors.items()})
    return Rebuilt(fresh.records, len(fresh.documents), repaired)


async def _redraw(db: Database, derived: dict[Key, Document], pod: str, offset: int) -> None:
    """One pod at a time: in the time that it takes to draw them all, a busy pod has always changed again."""
    while True:
        drawn = await views.derive(db, pod, offset)
        refused = await _replace(db, derived, {(view, pod): document for view, document in drawn.items()})
        # A worker's newer view may have been drawn from documents that were not yet repaired.
        if not (newer := await store.load(db, refused)):
            return
        derived |= newer
        offset = max(document[POSITION] for document in newer.values())


async def _everything(db: Database, collections: tuple[str, ...]) -> dict[Key, Document]:
    return {(name, document["_id"]): document for name in collections async for document in db[name].find()}


async def _replace(db: Database, stored: dict[Key, Document], wanted: dict[Key, Document | None]) -> set[Key]:
    for (collection, id_), document in wanted.items():
        if document is None and (collection, id_) in stored:
            await db[collection].delete_one({"_id": id_, POSITION: stored[collection, id_].get(POSITION)})
    return await store.save(db, stored, {key: document for key, document in wanted.items() if document})
