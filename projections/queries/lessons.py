"""The questions about a pod's lessons in force."""

from collections.abc import Iterable

from projections.folds.fold import NEWEST_FIRST, document_id
from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.codec import convert
from schemas.domain.lessons import Lesson, Taught, by_answer

MOST_READ = 5_000
"""Two answers to the largest card."""


async def in_force(db: Database, pod_id: str, limit: int = 0) -> list[Lesson]:
    """Newest first."""
    found = db.lessons.find({"pod": pod_id, "status": "active"}, sort=NEWEST_FIRST, limit=limit)
    return [convert(lesson, Lesson) async for lesson in found]


async def is_in_force(db: Database, pod_id: str, lesson_id: str) -> bool:
    return bool(await db.lessons.find_one({"_id": document_id(pod_id, lesson_id), "status": "active"}))


async def about(db: Database, pod_id: str, paths: Iterable[str]) -> list[Document]:
    where = {"pod": pod_id, "status": "active", "subject.path": {"$in": sorted({*paths})}}
    return sorted(await db.lessons.find(where).to_list(), key=lambda lesson: lesson["_id"])


async def by_answers(db: Database, pod_id: str, most: int) -> list[Taught]:
    """What the latest answers taught. One for a card of many files takes one place."""
    active = {"pod": pod_id, "status": "active"}
    found = dict[str, Lesson]()
    while len(groups := by_answer(found.values())) < most and len(found) < MOST_READ:
        read = [one.lesson.choice for one in groups if one.lesson.choice], [one.lesson.id for one in groups]
        unread = {"choice": {"$nin": read[0]}, "id": {"$nin": read[1]}}
        batch = await db.lessons.find(active | unread, sort=NEWEST_FIRST, limit=most).to_list()
        is_all = len(batch) < most
        if not is_all and (choices := sorted({one["choice"] for one in batch if one.get("choice")})):
            batch += await db.lessons.find(active | {"choice": {"$in": choices}}).to_list()
        found |= {one["id"]: convert(one, Lesson) for one in batch}
        if is_all:
            break
    return by_answer(found.values())[:most]


async def beyond(db: Database, pod_id: str, taught: list[Taught], most: int) -> int:
    """How many are in force besides those that `by_answers` gave."""
    given = sum(one.count for one in taught)
    is_all = len(taught) < most and given < MOST_READ
    return 0 if is_all else await db.lessons.count_documents({"pod": pod_id, "status": "active"}) - given
