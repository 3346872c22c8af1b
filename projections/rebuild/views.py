"""Draws a rebuilt partition's pods again, and removes the views and the failures of those that the log lacks."""

from projections.folds.fold import POSITION
from projections.mongo import failures, store
from projections.mongo.store import Database
from projections.rebuild.fresh import Fresh
from projections.worker import drawing


async def redraw(db: Database, fresh: Fresh, pods: dict[str, int]) -> None:
    """`pods` has the offset up to which each one's documents are in place."""
    unknown = [pod for pod in await db.failures.distinct("_id") if fresh.owns(pod) and pod not in fresh.pods]
    if unknown:
        await db.failures.delete_many({"_id": {"$in": unknown}})
    for pod, offset in pods.items():
        await db.failures.delete_one({"_id": pod, POSITION: {"$lte": offset}})
        if pod in fresh.failed:
            await failures.note(db, pod, *fresh.failed[pod])
        async with failures.noted(db, pod, offset):
            await _redraw(db, pod, offset)
    await _remove_strays(db, fresh)
    mirrored = [pod for name in ("graphs", *drawing.MIRRORS) for pod in await db[name].distinct("pod")]
    for pod in dict.fromkeys(filter(fresh.owns, mirrored)):
        await drawing.mirror(db, pod)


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


async def _remove_strays(db: Database, fresh: Fresh) -> None:
    stored = {
        (view, one["_id"]): one
        for view in drawing.VIEWS
        async for one in db[view].find({}, {POSITION: 1})
        if fresh.owns(one["_id"])
    }
    await fresh.catch_up()
    await store.overrule(db, stored, dict.fromkeys(key for key in stored if key[1] not in fresh.pods))
