"""The questions that the gateway and the commands ask of Mongo. Each is about one pod."""

from collections import defaultdict
from datetime import datetime

from projections.fold import document_id
from projections.records import Document
from projections.store import Database
from schemas.api import PodStatus
from schemas.codec import convert
from schemas.collisions import RANK, Intervention
from schemas.graph import PodGraph

ACTIVITY_ROWS = 10


def is_for(intervention: Intervention, member: str) -> bool:
    """The pod sees what happens between members. That the main branch moved under someone is told to them alone."""
    return intervention.kind != "main" or member in intervention.engineers


async def pod(db: Database, pod_id: str) -> Document | None:
    return await db.pods.find_one({"_id": pod_id})


async def intervention(db: Database, pod_id: str, intervention_id: str) -> Document | None:
    return await db.interventions.find_one({"_id": document_id(pod_id, intervention_id)})


async def open_interventions(db: Database, pod_id: str, member: str) -> list[Intervention]:
    """Those still open that this member has not answered, oldest first."""
    unanswered = {"pod": pod_id, "status": "open", "answers.member": {"$ne": member}}
    found = [convert(raised, Intervention) async for raised in db.interventions.find(unanswered, sort=[("at", 1)])]
    return [raised for raised in found if is_for(raised, member)]


async def status(db: Database, of: Document, member: str, heard_at: dict[str, datetime]) -> PodStatus:
    """`heard_at` has each workspace's last heartbeat, which the log does not."""
    pod_id, files = of["pod"], defaultdict(list)
    async for seen in db.observations.find({"pod": pod_id, "current": True}):
        files[seen["workspace"]].append(seen)
    workspaces = [
        state
        | {
            "files": sorted(files[state["workspace"]], key=lambda seen: seen["path"]),
            "reported_at": max(state["updated_at"], heard_at.get(state["workspace"]) or state["updated_at"]),
        }
        async for state in db.engineer_states.find({"pod": pod_id, "status": "active"}, sort=[("_id", 1)])
    ]
    visible = {"$or": [{"kind": {"$ne": "main"}}, {"engineers": member}]}
    collisions = await db.collisions.find({"pod": pod_id, "status": {"$in": ["open", "settling"]}} | visible).to_list()
    fields = {
        "member": member,
        "replay": bool(of["replay"]),
        "workspaces": workspaces,
        "collisions": sorted(collisions, key=lambda collision: (-RANK[collision["severity"]], collision["path"])),
        "interventions": await open_interventions(db, pod_id, member),
    }
    return convert(of | fields, PodStatus)


async def graph(db: Database, pod_id: str) -> PodGraph | None:
    drawn, loop = await db.graphs.find_one({"_id": pod_id}), await db.loops.find_one({"_id": pod_id})
    if drawn is None or loop is None:
        return None
    activity = (await db.activity.find_one({"_id": pod_id}) or {}).get("entries", [])[:ACTIVITY_ROWS]
    fields = {"podId": pod_id, "generatedAt": drawn["generated_at"], "loop": loop["steps"], "activity": activity}
    return convert(drawn | fields, PodGraph)
