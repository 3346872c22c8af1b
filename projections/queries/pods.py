"""The questions that the gateway and the commands ask of Mongo. Each is about one pod."""

from collections import defaultdict
from datetime import UTC, datetime

from projections.folds.activity import shown
from projections.folds.fold import NEWEST_FIRST, POSITION, document_id
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.queries.presence import Heard, reported_at, uncompared, unseen
from projections.views.in_memory import FINISHED_ROWS
from projections.views.open_cards import answered, cards_for, unanswered, worst_first
from projections.views.updates import FINAL_FOR, current
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import PRIVATE
from schemas.domain.mutes import Mute
from schemas.domain.tasks import Task
from schemas.domain.updates import Update
from schemas.http.graph import PodGraph
from schemas.http.page import OpenCard
from schemas.http.status import PodStatus

PAGE_ROWS = 50


async def mutes(db: Database, pod_id: str, member: str | None = None) -> list[Mute]:
    """One member's, or everyone's."""
    whose = {"member": member} if member else {}
    found = db.mutes.find({"pod": pod_id, "status": "active", **whose}, sort=[(POSITION, 1), ("_id", 1)])
    return [convert(mute, Mute) async for mute in found]


async def pod(db: Database, pod_id: str) -> Document | None:
    return await db.pods.find_one({"_id": pod_id})


async def intervention(db: Database, pod_id: str, intervention_id: str) -> Document | None:
    return await db.interventions.find_one({"_id": document_id(pod_id, intervention_id)})


async def open_cards(db: Database, pod_id: str, member: str) -> list[OpenCard]:
    """The highest rank first, and then the oldest. What the member mutes comes back when they stop."""
    found = await db.interventions.find({"pod": pod_id, "status": "open"}).to_list()
    return cards_for(member, found, await mutes(db, pod_id, member))


async def open_interventions(db: Database, pod_id: str, member: str) -> list[Intervention]:
    """Those still open that this member has not answered."""
    return unanswered(member, await open_cards(db, pod_id, member))


async def updates(db: Database, pod_id: str, member: str | None = None) -> list[Update]:
    """Those that still hold, for one member or for anyone."""
    now = datetime.now(UTC)
    fields = ["id", "part_of", "path", "engineers", "at", "ending", "ends_with", "status", "action"]
    still_open = await db.interventions.find({"pod": pod_id, "status": {"$in": ["open", "shelved"]}}, fields).to_list()
    cards = [*{card for one in still_open for card in (one["id"], *one.get("part_of", {}).values())}]
    whose = {"pod": pod_id} | ({"to": member} if member else {})
    wanted = [whose | {"id": {"$in": cards}}, whose | {"final": True, "at": {"$gt": now - FINAL_FOR}}]
    return current(await db.updates.find({"$or": wanted}).to_list(), still_open, now)


async def workspaces(db: Database, pod_id: str, heard_at: dict[str, datetime], most_files: int = 0) -> list[Document]:
    """Files come newest first."""
    files = defaultdict(list)
    async for seen in db.observations.find({"pod": pod_id, "current": True}, sort=NEWEST_FIRST, limit=most_files):
        files[seen["workspace"]].append(seen)
    active = db.engineer_states.find({"pod": pod_id, "status": "active"}, {"changed_files": 0})
    return [
        state
        | {
            "files": files[state["workspace"]],
            "reported_at": reported_at(state, heard_at),
        }
        for state in sorted(await active.to_list(), key=lambda state: state["_id"])
    ]


async def screens(db: Database, pod_id: str) -> list[Document]:
    return await db.screens.find({"pod": pod_id, "status": "shared"}, sort=[("_id", 1)]).to_list()


async def tasks(db: Database, pod_id: str, finished: bool = False, limit: int = 0) -> list[Task]:
    """The open ones, the last changed first. With `finished`, the latest of those follow."""
    found = await db.tasks.find({"pod": pod_id, "open": True}, sort=NEWEST_FIRST, limit=limit).to_list()
    if finished:
        found += await db.tasks.find({"pod": pod_id, "open": False}, sort=NEWEST_FIRST, limit=FINISHED_ROWS).to_list()
    return [convert(task, Task) for task in found]


async def has_task(db: Database, pod_id: str, task: Task) -> bool:
    stored = await db.tasks.find_one({"_id": document_id(pod_id, task.id)})
    return stored is not None and convert(stored, Task) == task


async def status(db: Database, of: Document, member: str, heard: Heard) -> PodStatus:
    pod_id = of["pod"]
    visible = {"$or": [{"kind": {"$nin": PRIVATE}}, {"engineers": member}]}
    collisions = await db.collisions.find({"pod": pod_id, "status": {"$in": ["open", "settling"]}} | visible).to_list()
    working = await workspaces(db, pod_id, heard.at)
    cards = await open_cards(db, pod_id, member)
    fields = {
        "member": member,
        "replay": bool(of["replay"]),
        "workspaces": working,
        "collisions": worst_first(collisions),
        "uncompared": await uncompared(db, pod_id, working, member),
        "unseen": await unseen(db, of, heard),
        "interventions": unanswered(member, cards),
        "answered": answered(member, cards),
        "updates": await updates(db, pod_id, member),
        "screens": await screens(db, pod_id),
        "tasks": await tasks(db, pod_id, limit=PAGE_ROWS),
    }
    return convert(of | fields, PodStatus)


async def version(db: Database, pod_id: str) -> int | None:
    """Changes whenever the pod's documents have."""
    return (await db.loops.find_one({"_id": pod_id}, {POSITION: 1}) or {}).get(POSITION)


async def graph(db: Database, pod_id: str, long: bool = False) -> PodGraph | None:
    drawn = await db.graphs.find_one({"_id": pod_id})
    loop = await db.loops.find_one({"_id": pod_id})
    if drawn is None or loop is None:
        return None
    nodes = {node["id"] for node in drawn["nodes"]}
    stream = await db.activity.find_one({"_id": pod_id}) or {}
    entries = stream.get("entries", [])
    rows = [row if row["nodeId"] in nodes else row | {"nodeId": None} for row in (entries if long else shown(entries))]
    fields = {"podId": pod_id, "generatedAt": drawn["generated_at"], "loop": loop["steps"], "activity": rows}
    return convert(drawn | fields, PodGraph)
