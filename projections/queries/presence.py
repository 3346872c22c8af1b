"""Whose work the pod cannot vouch for, and since when."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.domain.kinds import PRIVATE
from schemas.http.presence import SILENT_AFTER, Uncompared, Unseen


class Heard(NamedTuple):
    """What the log does not say: each workspace's last heartbeat, and the members whom the operator has cut off."""

    at: dict[str, datetime]
    cut_off: frozenset[str] = frozenset()


def reported_at(state: Document, heard_at: dict[str, datetime]) -> datetime:
    logged: datetime = state["reported_at"]
    return max(logged, heard_at.get(state["workspace"]) or logged)


def is_paused(pod: Document | None, member: str) -> bool:
    return any(pause["member"] == member for pause in (pod or {}).get("paused", ()))


async def uncompared(db: Database, pod_id: str, workspaces: list[Document], member: str | None = None) -> Uncompared:
    """Files that could not be compared with the main branch count only for their own `member`."""
    visible = {"$or": [{"kind": {"$nin": PRIVATE}}, {"engineers": member}]}
    found = db.collisions.find({"pod": pod_id, "status": "open", "cause": "unknown"} | visible, {"repo": 1, "path": 1})
    files = {(one["repo"], one["path"]) async for one in found}
    return Uncompared(len(files), sum(bool(workspace["notes"]) for workspace in workspaces))


async def unseen(db: Database, pod: Document, heard: Heard) -> tuple[Unseen, ...]:
    """Nothing in a replay, whose workspaces never send a heartbeat."""
    if pod["replay"]:
        return ()
    active = defaultdict(list)
    wanted = {"member": 1, "workspace": 1, "checkout": 1, "reported_at": 1}
    async for state in db.engineer_states.find({"pod": pod["pod"], "status": "active"}, wanted):
        active[state["member"]].append((reported_at(state, heard.at), state["checkout"]))
    pauses = {pause["member"]: pause["until"] for pause in pod.get("paused", ())}
    found = []
    since = datetime.now(UTC) - SILENT_AFTER
    for member in (one for one in pod["members"] if one not in heard.cut_off):
        if member in pauses:
            found.append(Unseen(member, "paused", until=pauses[member]))
        elif not active[member]:
            where = {"pod": pod["pod"], "member": member}
            last = await db.engineer_states.find_one(where, wanted, sort=[("reported_at", -1)])
            found.append(Unseen(member, "absent", reported_at(last, heard.at) if last else None))
        elif (newest := max(active[member])[0]) < since:
            found.append(Unseen(member, "silent", newest))
        else:
            found += [Unseen(member, "silent", at, checkout=name) for at, name in sorted(active[member]) if at < since]
    return tuple(found)
