"""The queries behind `schemas.neighbours`. Each is about one pod."""

import re
from collections.abc import AsyncIterator
from datetime import datetime

from projections import queries
from projections.fold import POSITION
from projections.presence import reported_at
from projections.records import Document
from projections.store import Database
from schemas.codec import convert
from schemas.collisions import Intervention
from schemas.neighbours import Conflict, Place, Touch

MAX_TOUCHES = 1_000
MAX_CARDS = 20
_SYMBOLS = {"symbols": {"$slice": 20}}


async def position(db: Database, pod_id: str) -> int | None:
    """Every record up to this one is in all the pod's documents."""
    return (await db.pods.find_one({"_id": pod_id}, {POSITION: 1}) or {}).get(POSITION)


async def places(db: Database, pod_id: str, heard_at: dict[str, datetime], after: int = -1) -> tuple[Place, ...]:
    where = {"pod": pod_id, "status": "active", POSITION: {"$gt": after}}
    return tuple([_place(state, heard_at) async for state in db.engineer_states.find(where, {"changed_files": 0})])


async def changed(db: Database, pod_id: str, after: int | None) -> AsyncIterator[Touch]:
    """All present work, or what has changed or cleared after a position."""
    where = {"current": True} if after is None else {"current": {"$in": [True, False]}, POSITION: {"$gt": after}}
    async for seen in db.observations.find({"pod": pod_id, "source": "git", **where}, _SYMBOLS):
        yield convert(seen, Touch)


async def under(db: Database, pod_id: str, workspaces: list[str], paths: tuple[str, ...]) -> tuple[Touch, ...]:
    """The work at or below these paths, of which `.` is the whole repository."""
    if not paths:
        return ()
    where: Document = {"pod": pod_id, "current": True, "source": "git", "workspace": {"$in": workspaces}}
    if "." not in paths:
        patterns = {"$in": [re.compile(f"^{re.escape(path)}(/|$)") for path in paths]}
        where["$or"] = [{"path": patterns}, {"old_path": patterns}]
    found = db.observations.find(where, _SYMBOLS, sort=[("path", 1), ("_id", 1)], limit=MAX_TOUCHES)
    return tuple([convert(seen, Touch) async for seen in found])


async def conflicts(db: Database, pod_id: str, member: str) -> tuple[Conflict, ...]:
    where = {"pod": pod_id, "status": "open", "kind": {"$in": ["file", "main"]}, "engineers": member, "conflict": True}
    return tuple(
        [
            Conflict(
                found["kind"],
                found["path"],
                tuple(side["workspace"] for side in found["sides"]),
                tuple(side["path"] for side in found["sides"]),
                found["severity"] == "info",
                found["landed"],
                bool(found["held"]),
            )
            async for found in db.collisions.find(where, sort=[("path", 1), ("_id", 1)])
        ]
    )


async def cards(db: Database, pod_id: str, member: str) -> tuple[Intervention, ...]:
    """The newest unanswered cards that interrupt this member, of the kinds that no file would bring to an agent."""
    where = {"pod": pod_id, "status": "open", "kind": {"$in": ["research", "task"]}, "engineers": member}
    found = db.interventions.find(where | {"answers.member": {"$ne": member}}, sort=[("at", -1)])
    raised = [convert(card, Intervention) async for card in found]
    mutes = await queries.mutes(db, pod_id, member)
    return tuple(card for card in raised if card.is_meant_for(member) and not queries.is_muted(card, member, mutes))[
        :MAX_CARDS
    ]


def _place(state: Document, heard_at: dict[str, datetime]) -> Place:
    return convert(state | {"reported_at": reported_at(state, heard_at)}, Place)
