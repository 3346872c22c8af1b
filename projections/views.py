"""Reads a pod's record documents and derives its `graphs` and `loops` documents, which stay bounded."""

from typing import Any

from projections import graph
from projections.fold import POSITION
from projections.records import Document, as_document
from projections.store import Database

VIEWS = ("graphs", "loops")
MAX_FILES = 300
MAX_COLLISIONS = 100
MAX_RESOLVED = 10


async def derive(db: Database, pod_id: str, offset: int) -> dict[str, Document]:
    """Each view's document by collection, or nothing if the pod has none."""
    records = await _records(db, pod_id)
    if records is None:
        return {}
    drawn = graph.Graph(records)
    stamp = {"_id": pod_id, "pod": pod_id, POSITION: offset, "generated_at": records.pod["updated_at"]}
    parts = {
        "nodes": [*drawn.nodes.values()],
        "edges": [*drawn.edges.values()],
        "metrics": graph.metrics(records.counts),
    }
    return {"graphs": stamp | as_document(parts), "loops": stamp | {"steps": as_document(graph.loop(records.counts))}}


async def _records(db: Database, pod_id: str) -> graph.Records | None:
    async def latest(collection: str, limit: int, **where: Any) -> list[Document]:
        order = [("updated_at", -1), ("_id", 1)]
        return await db[collection].find({"pod": pod_id, **where}, sort=order, limit=limit).to_list()

    async def count(collection: str, **where: Any) -> int:
        return await db[collection].count_documents({"pod": pod_id, **where})

    pod = await db.pods.find_one({"_id": pod_id})
    if pod is None:
        return None
    live, serious = {"$in": ["open", "settling"]}, {"$ne": "info"}
    workspaces = await db.engineer_states.find({"pod": pod_id, "status": "active"}, {"changed_files": 0}).to_list()
    collisions = [
        *await latest("collisions", MAX_COLLISIONS, status=live, severity=serious),
        *await latest("collisions", MAX_COLLISIONS, status=live, severity="info"),
        *await latest("collisions", MAX_RESOLVED, status="resolved"),
    ]
    episodes = {"pod": pod_id, "episode": {"$in": [collision["id"] for collision in collisions]}}
    interventions = await db.interventions.find(episodes, sort=[("at", 1), ("_id", 1)]).to_list()
    counts = {
        "workspaces": len(workspaces),
        "observations": await count("observations", current=True),
        "collisions": await count("collisions", status="open"),
        "risks": await count("collisions", status="open", severity=serious),
        "accepted": await count("outcomes", answer="accepted"),
        "dismissed": await count("outcomes", answer="dismissed"),
    }
    observations = await latest("observations", MAX_FILES, current=True)
    return graph.Records(pod, workspaces, observations, collisions, interventions, counts)
