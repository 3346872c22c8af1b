"""The part of a pod's documents that its views are drawn from. It is bounded, so drawing does not slow with age."""

from typing import Any

from projections.folds.fold import NEWEST_FIRST, POSITION, document_id
from projections.folds.records import Document
from projections.mongo.finds import Find, find_all
from projections.mongo.store import Database
from projections.queries import lessons
from projections.queries.presence import uncompared
from projections.views.risk_paths import Records
from schemas.codec import convert
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Lesson, Taught, by_answer
from schemas.http.presence import Uncompared

MAX_FILES = 400
MAX_COLLISIONS = 100
MAX_RESOLVED = 30
MAX_CARDS = 30
MAX_LESSONS = 50
MAX_TASKS = 40

_BY_ID = [("_id", 1)]
_OF_A_FILE = dict.fromkeys(("workspace", "member", "path", "since", POSITION), 1)
_LIVE = {"$in": ["open", "settling"]}


async def window(db: Database, pod_id: str) -> Records | None:
    """Most pods have few collisions and lessons. The first request then brings them all, and spares several more."""
    found = await find_all(db, _first(pod_id))
    if not (found["pod"] and found["model"]):
        return None
    newest = found["lessons"]
    collisions, counts = await _live(db, pod_id, found["live"])
    collisions += found["resolved"]
    # One cause can fill the window, so the collision that leads each open card is there too.
    if missing := {one["episode"] for one in (*newest, *found["cards"])} - {one["id"] for one in collisions}:
        named = {"_id": {"$in": [document_id(pod_id, episode) for episode in missing]}, "kind": _shared()}
        collisions += await db.collisions.find(named, sort=_BY_ID).to_list()
    episodes = {"pod": pod_id, "episode": {"$in": [collision["id"] for collision in collisions]}}
    cards = await db.interventions.find(episodes).to_list() if collisions else []
    known, taught = await _lessons(db, pod_id, newest, {one["path"] for one in collisions})
    workspaces = found["workspaces"]
    if len(found["live"]) == MAX_COLLISIONS or any(one["cause"] == "unknown" for one in found["live"]):
        unknown = await uncompared(db, pod_id, workspaces)
    else:
        unknown = Uncompared(0, sum(bool(workspace["notes"]) for workspace in workspaces))
    return Records(
        found["pod"][0],
        found["model"][0],
        workspaces,
        found["observations"],
        collisions,
        sorted(cards, key=lambda card: (card["at"], card["_id"])),
        newest,
        counts,
        found["screens"],
        found["tasks"],
        known,
        unknown,
        taught,
    )


def _first(pod_id: str) -> dict[str, Find]:
    shared = _shared()
    cards = _latest("interventions", pod_id, MAX_CARDS, status="open", kind=shared, to={"$ne": []})
    return {
        "pod": Find("pods", {"_id": pod_id}),
        "model": Find("team_model", {"_id": pod_id}, fields={"ownership": 0}),
        "lessons": _latest("lessons", pod_id, MAX_LESSONS, status="active"),
        "cards": cards._replace(fields={"episode": 1}),
        "live": _latest("collisions", pod_id, MAX_COLLISIONS, kind=shared, status=_LIVE),
        "resolved": _latest("collisions", pod_id, MAX_RESOLVED, kind=shared, status="resolved", serious=True),
        "workspaces": Find("engineer_states", {"pod": pod_id, "status": "active"}, _BY_ID, 0, {"changed_files": 0}),
        "observations": _latest("observations", pod_id, MAX_FILES, current=True)._replace(fields=_OF_A_FILE),
        "screens": Find("screens", {"pod": pod_id, "status": "shared"}, _BY_ID),
        "tasks": _latest("tasks", pod_id, MAX_TASKS, open=True),
    }


async def _live(db: Database, pod_id: str, newest: list[Document]) -> tuple[list[Document], dict[str, int]]:
    """The live collisions to draw, and how many are open in all."""
    if len(newest) < MAX_COLLISIONS:
        severities = [one["severity"] for one in newest if one["status"] == "open"]
        return [*newest], {"collisions": len(severities), "risks": len(severities) - severities.count("info")}
    live = {"kind": _shared(), "status": _LIVE}
    is_open = {"pod": pod_id, "kind": _shared(), "status": "open"}
    above_info = {"$ne": "info"}
    finds = {
        "serious": _latest("collisions", pod_id, MAX_COLLISIONS, **live, severity=above_info),
        "info": _latest("collisions", pod_id, MAX_COLLISIONS, **live, severity="info"),
        "unknown": _latest("collisions", pod_id, MAX_RESOLVED, **live, cause="unknown"),
        "collisions": Find("collisions", is_open, counts=True),
        "risks": Find("collisions", is_open | {"severity": above_info}, counts=True),
    }
    found = await find_all(db, finds)
    counts = {name: sum(one["count"] for one in found[name]) for name in ("collisions", "risks")}
    return [*found["serious"], *found["info"], *found["unknown"]], counts


async def _lessons(
    db: Database, pod_id: str, newest: list[Document], paths: set[str]
) -> tuple[list[Document], list[Taught]]:
    """Those about the files in collisions, and what the latest answers taught."""
    if not paths:
        return [], []
    if len(newest) == MAX_LESSONS:
        return await lessons.about(db, pod_id, paths), await lessons.by_answers(db, pod_id, MAX_LESSONS)
    about = sorted((one for one in newest if one["subject"]["path"] in paths), key=lambda one: one["_id"])
    return about, by_answer(convert(one, Lesson) for one in newest)


def _latest(collection: str, pod_id: str, limit: int, **where: Any) -> Find:
    return Find(collection, {"pod": pod_id, **where}, NEWEST_FIRST, limit)


def _shared() -> Document:
    """That the main branch moved under someone is told to them alone."""
    return {"$in": [kind for kind, traits in KINDS.items() if not traits.is_private]}
