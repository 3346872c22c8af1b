"""The queries behind `schemas.http.neighbours`. Each is about one pod."""

import re
from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from projections.folds.fold import POSITION
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.queries import pods
from projections.queries.presence import Heard, reported_at, unseen
from projections.views.open_cards import is_muted
from schemas.codec import convert
from schemas.domain.breakages import what_breaks
from schemas.domain.collisions import Collision, Intervention
from schemas.domain.kinds import BREAKING, KINDS, SEEN_IN_GIT
from schemas.domain.mutes import Mute
from schemas.domain.updates import Update
from schemas.domain.verdicts import Judged
from schemas.http.neighbours import Conflict, Neighbourhood, Place, Touch
from schemas.http.presence import Unseen

MAX_TOUCHES = 1_000
MAX_CARDS = 20
_SYMBOLS = {"symbols": {"$slice": 20}}

_TOLD_AS_CARDS = [kind for kind, traits in KINDS.items() if traits.heading]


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


class Standing(NamedTuple):
    """A whole pod's conflicts, cards and mutes, from which each member gets their own."""

    conflicts: list[Document]
    cards: list[Document]
    mutes: list[Mute]
    unseen: tuple[Unseen, ...]
    members: tuple[str, ...]
    updates: list[Update]
    judged: list[Judged]

    @property
    def has_silence(self) -> bool:
        return any(one.why == "silent" for one in self.unseen)

    def of(self, member: str) -> Neighbourhood:
        mutes = [mute for mute in self.mutes if mute.member == member]
        return Neighbourhood(
            conflicts=tuple(_conflict(found) for found in self.conflicts if member in found["engineers"]),
            cards=_unanswered(self.cards, member, mutes),
            mutes=tuple(mute.scope for mute in mutes),
            unseen=self.unseen,
            members=self.members,
            updates=tuple(one for one in self.updates if member in one.to)[-MAX_CARDS:],
            judged=tuple(one for one in self.judged if any(line[0].startswith(f"{member}/") for line in one.lines)),
        )


async def standing(db: Database, pod_id: str, heard: Heard) -> Standing:
    pod = await pods.pod(db, pod_id)
    silent = await unseen(db, pod, heard) if pod else ()
    members = tuple(pod["members"]) if pod else ()
    mutes = await pods.mutes(db, pod_id)
    updates = await pods.updates(db, pod_id)
    judged = convert((pod or {}).get("judged", ()), list[Judged])
    return Standing(await _conflicts(db, pod_id), await _cards(db, pod_id), mutes, silent, members, updates, judged)


async def conflicts(db: Database, pod_id: str, member: str) -> tuple[Conflict, ...]:
    return tuple(map(_conflict, await _conflicts(db, pod_id, engineers=member)))


async def cards(db: Database, pod_id: str, member: str) -> tuple[Intervention, ...]:
    """The newest unanswered cards that interrupt this member, of the kinds that no file would bring to an agent."""
    return _unanswered(await _cards(db, pod_id), member, await pods.mutes(db, pod_id, member))


async def _conflicts(db: Database, pod_id: str, **whose: str) -> list[Document]:
    certain = [{"conflict": True}, {"kind": {"$in": BREAKING}}]
    where = {"pod": pod_id, "status": "open", "kind": {"$in": SEEN_IN_GIT}, "$or": certain, **whose}
    return await db.collisions.find(where, sort=[("path", 1), ("_id", 1)]).to_list()


async def _cards(db: Database, pod_id: str) -> list[Document]:
    where = {"pod": pod_id, "status": "open", "kind": {"$in": _TOLD_AS_CARDS}}
    return await db.interventions.find(where, sort=[("at", -1)]).to_list()


def _conflict(found: Document) -> Conflict:
    sides = found["sides"]
    return Conflict(
        found["kind"],
        found["path"],
        workspaces=tuple(side["workspace"] for side in sides),
        paths=tuple(side["path"] for side in sides),
        quiet=found["severity"] == "info",
        landed=found["landed"],
        held=bool(found["held"]),
        driver=found.get("driver"),
        rebases=tuple(side.get("rebase") for side in sides),
        breaks=what_breaks(convert(found, Collision)) if found["kind"] in BREAKING else None,
        local_main=found["target"] if found.get("unpushed") else None,
    )


def _unanswered(found: list[Document], member: str, mutes: list[Mute]) -> tuple[Intervention, ...]:
    own = (one for one in found if member in one["engineers"])
    raised = (convert(one, Intervention) for one in own if all(given["member"] != member for given in one["answers"]))
    meant = [card for card in raised if card.is_meant_for(member) and not is_muted(card, member, mutes)]
    return tuple(meant[:MAX_CARDS])


def _place(state: Document, heard_at: dict[str, datetime]) -> Place:
    return convert(state | {"reported_at": reported_at(state, heard_at)}, Place)
