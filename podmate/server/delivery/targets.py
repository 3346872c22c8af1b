"""Where a pod's deliveries go, and which worker may send to each place now.

A target here is what commands and docs call an integration, and has nothing to do with a branch's target.

A worker holds a target for one attempt at a time. That keeps its messages in order, lets a wait that the endpoint asked
for bind every worker, and means that two of them never send the same one.
"""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec import Struct, convert, field
from msgspec.structs import asdict
from pymongo import ReturnDocument
from pymongo.errors import DuplicateKeyError

from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.domain.collisions import Severity
from schemas.errors import PodmateError

TargetKind = Literal["slack", "webhook", "github"]

MAX_TARGETS = 50
HELD_FOR = timedelta(seconds=40)


def now() -> datetime:
    return datetime.now(UTC)


class Target(Struct, frozen=True, kw_only=True):
    """`where` is all of its address that may be shown. `secret` is a webhook's signing key or GitHub's token.

    For GitHub, `url` is the API's, `repository` is `owner/name`, and `repo` is what cards call it. `failures` counts
    attempts in a row. `stopped` is the answer with which the endpoint said that it is gone. For a Slack app, `url` is
    the API's, and `secret` its token for posting to `channel`.
    """

    pod: str
    name: str
    kind: TargetKind
    where: str
    url: str
    secret: str = ""
    severity: Severity = "info"
    repository: str = ""
    repo: str = ""
    channel: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    added_at: datetime = field(default_factory=now)
    due_at: datetime = field(default_factory=now)
    failures: int = 0
    stopped: str | None = None

    def __repr__(self) -> str:
        return f"{self.pod}/{self.name}"


class Targets:
    def __init__(self, private: Database) -> None:
        self._targets = private.targets

    async def add(self, target: Target, replace: bool) -> None:
        """A replacement takes over what was waiting for the old one."""
        others = [one for one in await self.of(target.pod) if one.name != target.name]
        if len(others) >= MAX_TARGETS:
            raise PodmateError(f"A pod can have {MAX_TARGETS} integrations: remove one first.")
        if same := next((one for one in others if target.repo and one.repo == target.repo), None):
            raise PodmateError(f"{same.name} already serves the repository that cards call {target.repo}.")
        fields = asdict(target)
        key = {"_id": f"{target.pod}/{target.name}"}
        first = {name: fields.pop(name) for name in ("id", "added_at")} | {"held_until": now()}
        try:
            if replace:
                change = {"$set": fields, "$setOnInsert": first}
                await self._targets.update_one(key | {"kind": target.kind}, change, upsert=True)
            else:
                await self._targets.insert_one(key | fields | first)
        except DuplicateKeyError:
            fix = "it is of another kind" if replace else "give --replace, or another --name"
            raise PodmateError(f"{target.pod} already has an integration called {target.name}: {fix}.") from None

    async def of(self, *pods: str) -> list[Target]:
        return await self._find({"pod": {"$in": pods}})

    async def with_ids(self, ids: list[str]) -> list[Target]:
        return await self._find({"id": {"$in": ids}})

    async def named(self, pod: str, name: str) -> Target:
        if found := await self._find({"_id": f"{pod}/{name}"}):
            return found[0]
        raise PodmateError(f"{pod} has no integration of that name: `podmate integrations list {pod}` shows them.")

    async def remove(self, target: Target) -> None:
        await self._targets.delete_one({"id": target.id})

    async def revive(self, target: Target) -> None:
        await self._targets.update_one({"id": target.id}, {"$set": {"stopped": None, "failures": 0, "due_at": now()}})

    async def hold(self, target_id: str, holder: str) -> Target | None:
        """None if it is not due, or another worker has it."""
        free = {"id": target_id, "held_until": {"$lte": now()}, "due_at": {"$lte": now()}}
        held = {"$set": {"holder": holder, "held_until": now() + HELD_FOR}}
        found = await self._targets.find_one_and_update(free, held, return_document=ReturnDocument.AFTER)
        return convert(found, Target) if found else None

    async def release(self, target: Target, holder: str, changes: Document) -> None:
        """What was learned of an address that has been replaced meanwhile is dropped."""
        mine = {"id": target.id, "holder": holder}
        if changes:
            await self._targets.update_one(mine | {"url": target.url, "secret": target.secret}, {"$set": changes})
        await self._targets.update_one(mine, {"$set": {"holder": None, "held_until": now()}})

    async def ensure_indexes(self) -> None:
        for name in ("pod", "id"):
            await self._targets.create_index(name)

    async def _find(self, where: Document) -> list[Target]:
        return [convert(found, Target) async for found in self._targets.find(where, sort=[("_id", 1)])]
