"""Stores a pod's views.

`graphs` holds the whole drawing in one guarded document. `graph_nodes` and `graph_edges` mirror it, for traversal.
"""

from typing import Any

from pymongo import DeleteOne, ReplaceOne

from projections.folds.fold import document_id
from projections.folds.records import Document
from projections.mongo.store import Database, save_unless_newer
from projections.queries.window import window
from projections.views.pod import views_of

VIEWS = ("graphs", "loops")
MIRRORS = {"graph_nodes": "nodes", "graph_edges": "edges"}


async def derive(db: Database, pod_id: str, offset: int) -> dict[str, Document]:
    """Each view's document by collection, or nothing if the pod has none."""
    records = await window(db, pod_id)
    return views_of(records, offset) if records else {}


async def draw(db: Database, pod_id: str, offset: int) -> None:
    """Stores the pod's views, unless newer ones are there."""
    if derived := await derive(db, pod_id, offset):
        await save_unless_newer(db, "graphs", derived["graphs"])
        await mirror(db, pod_id)
        # Last, since the page takes a new loop to mean that the rest is in place.
        await save_unless_newer(db, "loops", derived["loops"])


async def mirror(db: Database, pod_id: str) -> None:
    """A paused worker may wake and mirror an old drawing, so every writer ends by checking that its own is current."""
    mirrored: Document | None = {}
    while (drawn := await db.graphs.find_one({"_id": pod_id})) != mirrored:
        for collection, part in MIRRORS.items():
            wanted = {
                (id_ := document_id(pod_id, item["id"])): {"_id": id_, "pod": pod_id} | item
                for item in (drawn[part] if drawn else ())
            }
            stored = {document["_id"]: document async for document in db[collection].find({"pod": pod_id})}
            writes: list[Any] = [DeleteOne({"_id": id_}) for id_ in stored if id_ not in wanted]
            writes += [ReplaceOne({"_id": id_}, new, True) for id_, new in wanted.items() if stored.get(id_) != new]
            if writes:
                await db[collection].bulk_write(writes, ordered=False)
        mirrored = drawn
