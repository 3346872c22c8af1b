"""Derives a pod's graph and loop from a bounded window of its records, so the cost does not grow with its history.

`graphs` holds the whole drawing in one guarded document. `graph_nodes` and `graph_edges` mirror it, for traversal.
"""

from typing import Any, get_args

from pymongo import DeleteOne, ReplaceOne

from projections.folds.fold import NEWEST_FIRST, POSITION, document_id
from projections.folds.records import Document, as_document
from projections.mongo.store import Database, save_unless_newer
from projections.queries import lessons, pods
from projections.queries.presence import uncompared
from projections.views import learning_loop
from projections.views.graph import Graph
from projections.views.risk_paths import Records, risk_paths
from projections.views.story import story
from schemas.codec import encode
from schemas.domain.collisions import Kind

VIEWS = ("graphs", "loops")
MIRRORS = {"graph_nodes": "nodes", "graph_edges": "edges"}

MAX_FILES = 400
MAX_COLLISIONS = 100
MAX_RESOLVED = 30
MAX_LESSONS = 50
MAX_TASKS = 40
MAX_GRAPH_BYTES = 12 * 2**20


async def derive(db: Database, pod_id: str, offset: int) -> dict[str, Document]:
    """Each view's document by collection, or nothing if the pod has none."""
    records = await _records(db, pod_id)
    if records is None:
        return {}
    paths = risk_paths(records)
    stamp = {"_id": pod_id, "pod": pod_id, POSITION: offset, "generated_at": records.pod["updated_at"]}
    told = story(paths, await lessons.by_answers(db, pod_id, MAX_LESSONS)) if paths else None
    metrics = learning_loop.metrics(records)
    steps = as_document(learning_loop.steps(records, paths))
    while True:
        graph = Graph(records, paths)
        parts = {"nodes": [*graph.nodes.values()], "edges": [*graph.edges.values()], "metrics": metrics, "story": told}
        # Only paths thousands of characters long get here, but a document that Mongo refuses would stop the worker.
        if len(encode(parts)) <= MAX_GRAPH_BYTES or not (paths or records.observations):
            return {"graphs": stamp | as_document(parts), "loops": stamp | {"steps": steps}}
        records = records._replace(observations=records.observations[: len(records.observations) // 2])
        paths = paths[: len(paths) // 2]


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


async def _records(db: Database, pod_id: str) -> Records | None:
    async def latest(collection: str, limit: int, **where: Any) -> list[Document]:
        return await db[collection].find({"pod": pod_id, **where}, sort=NEWEST_FIRST, limit=limit).to_list()

    pod, model = await db.pods.find_one({"_id": pod_id}), await db.team_model.find_one({"_id": pod_id})
    if pod is None or model is None:
        return None
    # That the main branch moved under someone is told to them alone.
    shared = {"$in": [kind for kind in get_args(Kind) if kind != "main"]}
    live = {"kind": shared, "status": {"$in": ["open", "settling"]}}
    is_open, above_info = {"pod": pod_id, "kind": shared, "status": "open"}, {"$ne": "info"}
    newest = await latest("lessons", MAX_LESSONS, status="active")
    taught = [document_id(pod_id, lesson["episode"]) for lesson in newest]
    collisions = [
        *await latest("collisions", MAX_COLLISIONS, **live, severity=above_info),
        *await latest("collisions", MAX_COLLISIONS, **live, severity="info"),
        *await latest("collisions", MAX_RESOLVED, **live, cause="unknown"),
        *await latest("collisions", MAX_RESOLVED, kind=shared, status="resolved", serious=True),
        *await db.collisions.find({"_id": {"$in": taught}, "kind": shared}).to_list(),
    ]
    episodes = {"pod": pod_id, "episode": {"$in": [collision["id"] for collision in collisions]}}
    active = {"pod": pod_id, "status": "active"}
    workspaces = await db.engineer_states.find(active, {"changed_files": 0}, sort=[("_id", 1)]).to_list()
    return Records(
        pod,
        model,
        workspaces,
        await latest("observations", MAX_FILES, current=True),
        collisions,
        sorted(await db.interventions.find(episodes).to_list(), key=lambda card: (card["at"], card["_id"])),
        newest,
        {
            "collisions": await db.collisions.count_documents(is_open),
            "risks": await db.collisions.count_documents(is_open | {"severity": above_info}),
        },
        await pods.screens(db, pod_id),
        await latest("tasks", MAX_TASKS, open=True),
        await lessons.about(db, pod_id, (collision["path"] for collision in collisions)),
        await uncompared(db, pod_id, workspaces),
    )
