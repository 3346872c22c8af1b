"""A pod's snapshot at an earlier point of its log.

The documents are folded in memory, and stored for a moment under a made-up pod in collections of their own. The live
queries and views then read them there, so the past needs no second version of either.
"""

import asyncio
import secrets
from datetime import UTC, datetime
from typing import cast

from pymongo import ReadPreference, WriteConcern

from projections.folds.fold import FOLDED, Key
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.queries import page
from projections.queries.presence import Heard
from projections.worker.drawing import VIEWS, derive
from schemas.codec import encode

LEFT_OVER_SECONDS = 300
"""What a crash leaves behind expires after this long."""


class Past:
    def __init__(self, db: Database) -> None:
        # Indexing a collection names another, `past.pods` for one, so it serves as a database and needs no new rights.
        prefix = db.get_collection("past", None, ReadPreference.PRIMARY, WriteConcern(w=1))
        self._db = cast(Database, prefix)
        self._is_prepared = False

    async def snapshot(self, documents: dict[Key, Document], pod: str, offset: int, member: str) -> bytes:
        """As JSON. `documents` are all of the pod's, folded up to `offset`."""
        await self._prepare()
        alias = secrets.token_hex(16)
        stamp = {"pod": alias, "copied_at": datetime.now(UTC)}
        copies: dict[str, list[Document]] = {}
        for (collection, id_), document in documents.items():
            copies.setdefault(collection, []).append(document | stamp | {"_id": alias + id_.removeprefix(pod)})
        try:
            for collection, some in copies.items():
                await self._db[collection].insert_many(some)
            for collection, view in (await derive(self._db, alias, offset)).items():
                await self._db[collection].insert_one(view | stamp)
            found = await page.snapshot(self._db, alias, member, Heard({}))
        finally:
            await asyncio.gather(*(self._db[name].delete_many({"pod": alias}) for name in (*copies, *VIEWS)))
        return encode(found).replace(alias.encode(), pod.encode())

    async def _prepare(self) -> None:
        if not self._is_prepared:
            for name in (*FOLDED, *VIEWS):
                await self._db[name].create_index("copied_at", expireAfterSeconds=LEFT_OVER_SECONDS)
            self._is_prepared = True
