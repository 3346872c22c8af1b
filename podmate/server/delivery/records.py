"""The record of deliveries, which is also their queue.

An `_id` derives from what is delivered, so whatever is read twice is queued once. A record outlasts by far the time in
which it may be sent, so its expiry cannot let a repeat through. Its content is dropped when it is finished.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from pymongo.errors import DuplicateKeyError

from podmate.server.delivery.targets import now
from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.codec import encode
from schemas.domain.collisions import Intervention
from schemas.domain.updates import Update

SENT_WITHIN = timedelta(days=1)
KEPT_FOR = timedelta(days=60)
TRIES_IN_LINE = 5

_WAITING = {"state": "waiting"}


async def new_record(db: Database, card: Intervention | Update, target_id: str | None, at: datetime) -> Document:
    """`engineers` are all whom its words name, so that erasing any of them finds it. They go with the words."""
    members = (await db.pods.find_one({"_id": card.pod}, {"members": 1}) or {}).get("members", ())
    is_update = isinstance(card, Update)
    words = card.in_words if isinstance(card, Update) else f"{card.message} {card.next_step}"
    named = [member for member in members if re.search(rf"(?<!\w){re.escape(member)}(?!\w)", words)]
    return _WAITING | {
        "pod": card.pod,
        "target": target_id,
        "intervention": card.id,
        "engineers": [*dict.fromkeys([*card.engineers, *named])],
        "between": card.engineers,
        "at": at,
        "turn": at,
        "attempts": 0,
        "detail": "",
        "url": None,
        "content": {"update" if is_update else "card": encode(card).decode()},
    }


class Deliveries:
    def __init__(self, private: Database) -> None:
        self._records = private.deliveries

    async def ensure_indexes(self) -> None:
        await self._records.create_index("at", expireAfterSeconds=int(KEPT_FOR.total_seconds()))
        for fields in (["state", "target", "turn", "offset"], ["target", "cards"], ["pod", "at"]):
            await self._records.create_index(fields)

    async def queue(self, record: Document) -> None:
        with suppress(DuplicateKeyError):
            await self._records.insert_one(record)

    async def queue_unless_under_way(self, record: Document) -> None:
        """Takes the place of one that failed, but not of one that is waiting or done."""
        with suppress(DuplicateKeyError):
            await self._records.replace_one({"_id": record["_id"], "state": "failed"}, record, upsert=True)

    async def join(self, target_id: str, cards: list[str]) -> bool:
        """Whether a message for one of these cards is on record. It then stands for the others too."""
        theirs = {"target": target_id, "cards": {"$in": cards}}
        return bool((await self._records.update_one(theirs, {"$addToSet": {"cards": {"$each": cards}}})).matched_count)

    async def thread_of(self, record: Document) -> str | None:
        """Slack's id for the message that stands for any of the cards that this record `follows`."""
        theirs = {"target": record["target"], "cards": {"$in": record.get("follows", [])}, "thread": {"$ne": None}}
        return (await self._records.find_one(theirs) or {}).get("thread") if record.get("follows") else None

    async def awaited_targets(self) -> list[str]:
        return await self._records.distinct("target", _WAITING)

    async def next_for(self, target_id: str) -> Document | None:
        await self.fail_waiting(target_id, "It could not be sent within a day.", {"at": {"$lt": now() - SENT_WITHIN}})
        return await self._records.find_one(_WAITING | {"target": target_id}, sort=[("turn", 1), ("offset", 1)])

    async def finish(
        self,
        record: Document,
        state: Literal["done", "failed"],
        detail: str,
        url: str | None = None,
        thread: str | None = None,
    ) -> None:
        ended = {"state": state, "detail": detail, "url": url, "content": None, "engineers": record["between"]}
        ended |= {"thread": thread} if thread else {}
        # It may have been given up on meanwhile, which a success overrules.
        still = {"_id": record["_id"]} | (_WAITING if state == "failed" else {})
        await self._records.update_one(still, {"$set": ended, "$inc": {"attempts": 1}})

    async def postpone(self, record: Document, detail: str) -> None:
        """One that keeps failing goes to the back, in case the fault is its own."""
        turn = now() if record["attempts"] + 1 >= TRIES_IN_LINE else record["turn"]
        change = {"$set": {"detail": detail, "turn": turn}, "$inc": {"attempts": 1}}
        await self._records.update_one(_WAITING | {"_id": record["_id"]}, change)

    async def fail_waiting(self, target_id: str, detail: str, only: Document | None = None) -> None:
        failed = {"$set": {"state": "failed", "detail": detail, "content": None}}
        await self._records.update_many(_WAITING | {"target": target_id} | (only or {}), failed)

    async def newest(self, pod: str, most: int, **where: object) -> list[Document]:
        order = [("at", -1), ("offset", -1)]
        return await self._records.find({"pod": pod} | where, {"content": 0}, sort=order, limit=most).to_list()

    async def count(self, target_id: str, state: str) -> int:
        return await self._records.count_documents({"state": state, "target": target_id})
