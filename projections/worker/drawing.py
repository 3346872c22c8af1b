"""Stores a pod's views.

`graphs` holds the whole drawing in one guarded document. `graph_nodes` and `graph_edges` mirror it, for traversal.

A worker remembers what it drew last. While the stored graph is still at that position, only the differences are
mirrored, and saves that change nothing in it only move the position on.
"""

import asyncio
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pymongo import DeleteOne, ReplaceOne, UpdateOne

from projections.folds.fold import POSITION, document_id
from projections.folds.records import Document
from projections.mongo.finds import Find, find_all
from projections.mongo.store import Database, save_unless_newer
from projections.queries.window import window
from projections.views.pod import WorkedOn, after_saves, views_of

VIEWS = ("graphs", "loops")
MIRRORS = {"graph_nodes": "nodes", "graph_edges": "edges"}


class Drawn(NamedTuple):
    """`checked` is the `time.monotonic()` at which the mirrors were last compared in full."""

    offset: int
    steady: frozenset[WorkedOn]
    checked: float


async def derive(db: Database, pod_id: str, offset: int) -> dict[str, Document]:
    """Each view's document by collection, or nothing if the pod has none."""
    records = await window(db, pod_id)
    return views_of(records, offset).documents if records else {}


async def draw(db: Database, pod_id: str, offset: int, last: Drawn | None) -> Drawn | None:
    """Stores the pod's views, unless newer ones are there. Returns what to build on, if they were stored."""
    if not (records := await window(db, pod_id)):
        return None
    views, steady = views_of(records, offset)
    graph = views["graphs"]
    if last and (old := await db.graphs.find_one_and_replace({"_id": pod_id, POSITION: last.offset}, graph)):
        await _mirror_changes(db, pod_id, old, graph)
        drawn: Drawn | None = Drawn(offset, steady, last.checked)
    else:
        drawn = Drawn(offset, steady, time.monotonic()) if await save_unless_newer(db, "graphs", graph) else None
        await mirror(db, pod_id)
    # Last, since the page takes a new loop to mean that the rest is in place.
    await save_unless_newer(db, "loops", views["loops"])
    return drawn


async def move_on(db: Database, moves: Mapping[str, tuple[int, int]]) -> bool:
    """Takes each pod's views from one offset to another, over saves of steady files. False if any needs drawing."""
    wanted = {"_id": {"$in": [*moves]}}
    finds = {
        "pods": Find("pods", wanted, fields={"updated_at": 1}),
        "models": Find("team_model", wanted, fields={"totals": 1}),
    }
    found = await find_all(db, finds)
    pods, models = ({one["_id"]: one for one in found[name]} for name in finds)
    if not len(moves) == len(pods) == len(models):
        return False
    fields = {pod: after_saves(pods[pod], models[pod], end) for pod, (_, end) in moves.items()}
    for view in VIEWS:
        writes = [UpdateOne({"_id": pod, POSITION: moves[pod][0]}, {"$set": fields[pod][view]}) for pod in moves]
        if (await db[view].bulk_write(writes, ordered=False)).matched_count < len(moves):
            return False
    return True


async def mirror(db: Database, pod_id: str) -> None:
    """A paused worker may wake and mirror an old drawing, so every writer ends by checking that its own is current."""
    mirrored: Document | None = {}
    while (drawn := await _drawing(db, pod_id)) != mirrored:
        stored = await find_all(db, {collection: Find(collection, {"pod": pod_id}) for collection in MIRRORS})
        for collection, part in MIRRORS.items():
            before = {document["_id"]: document for document in stored[collection]}
            await _replace(db, collection, before, _documents(pod_id, drawn[part] if drawn else []))
        mirrored = drawn


async def _mirror_changes(db: Database, pod_id: str, old: Document, new: Document) -> None:
    writes = []
    for collection, part in MIRRORS.items():
        before = {item["id"]: item for item in old.get(part, ())}
        # What is left in `before` is gone.
        changed = [item for item in new[part] if before.pop(item["id"], None) != item]
        if changed or before:
            writes.append(_replace(db, collection, _documents(pod_id, before.values()), _documents(pod_id, changed)))
    await asyncio.gather(*writes)
    if writes and await _drawing(db, pod_id) != {part: new[part] for part in MIRRORS.values()}:
        await mirror(db, pod_id)


async def _drawing(db: Database, pod_id: str) -> Document | None:
    return await db.graphs.find_one({"_id": pod_id}, {"_id": 0} | dict.fromkeys(MIRRORS.values(), 1))


def _documents(pod_id: str, items: Iterable[Document]) -> dict[str, Document]:
    return {(id_ := document_id(pod_id, item["id"])): {"_id": id_, "pod": pod_id} | item for item in items}


async def _replace(db: Database, collection: str, before: dict[str, Document], after: dict[str, Document]) -> None:
    writes: list[Any] = [DeleteOne({"_id": id_}) for id_ in before if id_ not in after]
    writes += [ReplaceOne({"_id": id_}, new, True) for id_, new in after.items() if before.get(id_) != new]
    if writes:
        await db[collection].bulk_write(writes, ordered=False)
