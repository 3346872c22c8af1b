"""The part of a pod's documents that its views are drawn from. It is bounded, so drawing does not slow with age."""

from typing import Any

from projections.folds.fold import NEWEST_FIRST, document_id
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.queries import lessons, pods
from projections.queries.presence import uncompared
from projections.views.risk_paths import Records
from schemas.domain.kinds import KINDS

MAX_FILES = 400
MAX_COLLISIONS = 100
MAX_RESOLVED = 30
MAX_CARDS = 30
MAX_LESSONS = 50
MAX_TASKS = 40


async def window(db: Database, pod_id: str) -> Records | None:
    async def latest(collection: str, limit: int, **where: Any) -> list[Document]:
        return await db[collection].find({"pod": pod_id, **where}, sort=NEWEST_FIRST, limit=limit).to_list()

    pod = await db.pods.find_one({"_id": pod_id})
    model = await db.team_model.find_one({"_id": pod_id})
    if pod is None or model is None:
        return None
    # That the main branch moved under someone is told to them alone.
    shared = {"$in": [kind for kind, traits in KINDS.items() if not traits.is_private]}
    live = {"kind": shared, "status": {"$in": ["open", "settling"]}}
    is_open = {"pod": pod_id, "kind": shared, "status": "open"}
    above_info = {"$ne": "info"}
    newest = await latest("lessons", MAX_LESSONS, status="active")
    taught = [document_id(pod_id, lesson["episode"]) for lesson in newest]
    # One cause can fill the window, so the collision that leads each open card is there too.
    cards = await latest("interventions", MAX_CARDS, status="open", kind=shared, to={"$ne": []})
    leading = [document_id(pod_id, card["episode"]) for card in cards]
    collisions = [
        *await latest("collisions", MAX_COLLISIONS, **live, severity=above_info),
        *await latest("collisions", MAX_COLLISIONS, **live, severity="info"),
        *await latest("collisions", MAX_RESOLVED, **live, cause="unknown"),
        *await latest("collisions", MAX_RESOLVED, kind=shared, status="resolved", serious=True),
        *await db.collisions.find({"_id": {"$in": taught + leading}, "kind": shared}).to_list(),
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
        await lessons.by_answers(db, pod_id, MAX_LESSONS) if collisions else [],
    )
