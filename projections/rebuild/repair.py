"""Makes one partition's documents equal to a fresh fold of its log, while the live workers carry on.

The log is folded aside and only the final documents are written, a few hundred at a time, so no reader sees history go
by. Each round reads Mongo first and the rest of the log second: the fold is then at least as new as anything that a
worker stored, and may replace it. A document that a worker takes further in between is refused by its guard, and taken
in the next round. One that was right at its own position is left to the worker, or a busy pod would win every round.
The same guards hold between two rebuilds, so one that was paused cannot undo the other's work.
"""

from collections.abc import AsyncIterator, Collection
from contextlib import closing
from typing import NamedTuple

from projections.folds.fold import FOLDED, Key
from projections.mongo import store
from projections.mongo.store import IDS_PER_QUERY, Database
from projections.rebuild import views
from projections.rebuild.fresh import Fresh
from schemas.topics import Topics


class Repaired(NamedTuple):
    """`database` is the `identity` of the one that has the result."""

    database: str
    records: int
    documents: int
    repaired: int


async def repair(db: Database, topics: Topics, partition: int) -> Repaired:
    while True:
        with closing(Fresh(topics, partition)) as fresh:
            await fresh.catch_up()
            while not (done := await _write(db, fresh)):
                pass
            # Otherwise an erasure came in between, and what it took away may just have been written back.
            if await fresh.is_of_the_log():
                return done


async def identity(db: Database) -> str:
    """Changes when the database is dropped."""
    found = await db.list_collections(filter={"name": "graph_nodes"})
    return "".join([bytes(one["info"].get("uuid", b"")).hex() async for one in found])


async def _write(db: Database, fresh: Fresh) -> Repaired | None:
    """None if the database was dropped meanwhile."""
    await store.ensure_indexes(db)
    database = await identity(db)
    earlier = {("cursors", one["_id"]): one async for one in db.cursors.find() if _has_cursor(fresh, one["_id"])}
    await fresh.catch_up()
    # Each document is written as it stands by then, so all of them are in place only up to here.
    cursor = fresh.log.between
    pods = dict(fresh.pods)
    fresh.late = set()

    documents = repaired = 0
    # `pods` comes last, so that whoever waits for a pod to change finds the rest in place.
    for collection in sorted(FOLDED, key=lambda name: name == "pods"):
        # First, while there is less to look through.
        repaired += await _remove_strays(db, fresh, collection)
        for ids in fresh.documents.ids(collection, IDS_PER_QUERY):
            documents += len(ids)
            repaired += await _repair(db, fresh, [(collection, id_) for id_ in ids])
    await views.redraw(db, fresh, pods)
    if await identity(db) != database:
        return None
    # Last, since the workers skip to it: a rebuild that is cut short must leave the rest for them to do.
    wanted = {("cursors", str(fresh.partition)): store.cursor_document(fresh.partition, cursor)}
    if await store.overrule(db, earlier, dict.fromkeys(earlier) | (wanted if cursor.offset else {})):
        await store.advance(db, wanted)
    return Repaired(database, fresh.records, documents, repaired)


def _has_cursor(fresh: Fresh, id_: object) -> bool:
    numbers = [*map(str, range(fresh.topics.partitions))]
    return id_ == str(fresh.partition) if id_ in numbers else fresh.partition == 0


async def _repair(db: Database, fresh: Fresh, keys: Collection[Key]) -> int:
    """Returns how many differed from the log."""
    repaired = None
    while keys:
        stored = await store.load(db, keys)
        wanted = {key: document for key in keys if (document := fresh.documents.get(key)) != stored.get(key)}
        if wanted:
            doubtful = wanted.keys() - await fresh.catch_up({key: stored[key] for key in wanted.keys() & stored.keys()})
            wanted = {key: document for key in doubtful if (document := fresh.documents.get(key)) != stored.get(key)}
        repaired = len(wanted) if repaired is None else repaired
        # A pod's document vouches for every record up to its position, and the worker may be far behind.
        late = (fresh.late or set()) - wanted.keys()
        fresh.late = set()
        await store.advance(db, {key: document for key in late if (document := fresh.documents.get(key))})
        keys = await store.overrule(db, stored, wanted)
    return repaired or 0


async def _remove_strays(db: Database, fresh: Fresh, collection: str) -> int:
    removed = 0
    strays = set[Key]()
    async for id_, pod in _stored(db, fresh, collection):
        if not fresh.owns(id_) and isinstance(id_, str):
            # Its id and its pod disagree. If it belongs, the partition of its id writes it again.
            removed += (await db[collection].delete_one({"_id": id_, "pod": {"$eq": pod}})).deleted_count
        elif not fresh.documents.has(key := (collection, id_)):
            strays.add(key)
        if len(strays) == IDS_PER_QUERY:
            removed += await _repair(db, fresh, strays)
            strays = set()
    return removed + await _repair(db, fresh, strays)


async def _stored(db: Database, fresh: Fresh, collection: str) -> AsyncIterator[tuple[str, object]]:
    """The id and the pod of each document that says that it is of this partition."""
    # None finds those that name no pod.
    if pods := [pod for pod in (None, *await db[collection].distinct("pod")) if fresh.owns(pod)]:
        async for one in db[collection].find({"pod": {"$in": pods}}, {"pod": 1}, batch_size=10 * IDS_PER_QUERY):
            yield one["_id"], one.get("pod")
