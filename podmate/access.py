"""Invites, device tokens and pod keys, in a database of their own that is never rebuilt or exported.

Invites and tokens are 256 random bits, so a plain SHA-256 of them is safe to store.
"""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from pymongo import ReturnDocument

from projections.records import Document
from projections.store import Database
from schemas.api import Membership

INVITE_LASTS = timedelta(days=7)


class Device(NamedTuple):
    id: str
    pod: str
    member: str


def _hashed(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Access:
    def __init__(self, db: Database) -> None:
        self.db = db

    async def announce(self, url: str) -> None:
        """The gateway says where members reach it, for the invites to come."""
        await self.db.invites.create_index("expires_at", expireAfterSeconds=0)
        await self.db.heartbeats.create_index("pod")
        await self.db.gateway.replace_one({"_id": "gateway"}, {"url": url}, upsert=True)

    async def gateway_url(self) -> str | None:
        return (await self.db.gateway.find_one() or {}).get("url")

    async def invite(self, pod: str, member: str) -> str:
        code, expires_at = secrets.token_urlsafe(32), datetime.now(UTC) + INVITE_LASTS
        await self.db.invites.insert_one({"_id": _hashed(code), "pod": pod, "member": member, "expires_at": expires_at})
        return code

    async def redeem(self, code: str, device_name: str) -> Membership | None:
        """An invite gives one device its token, once."""
        now = datetime.now(UTC)
        invite = await self.db.invites.find_one_and_delete({"_id": _hashed(code), "expires_at": {"$gt": now}})
        if invite is None:
            return None
        pod, member = invite["pod"], invite["member"]
        key = await self.db.keys.find_one_and_update(
            {"_id": pod},
            {"$setOnInsert": {"key": secrets.token_hex(32)}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        assert key
        device, token = secrets.token_hex(6), "pm_" + secrets.token_urlsafe(32)
        await self.db.devices.insert_one(
            {"_id": _hashed(token), "id": device, "pod": pod, "member": member, "name": device_name, "joined_at": now}
        )
        return Membership(pod, member, device, token, key["key"])

    async def authenticate(self, token: str) -> Device | None:
        found = await self.db.devices.find_one({"_id": _hashed(token), "revoked_at": None})
        return Device(found["id"], found["pod"], found["member"]) if found else None

    async def devices(self, pod: str) -> list[Document]:
        return await self.db.devices.find({"pod": pod}, {"_id": 0}, sort=[("member", 1), ("joined_at", 1)]).to_list()

    async def revoke(self, pod: str, device: str) -> None:
        live = {"pod": pod, "id": device, "revoked_at": None}
        await self.db.devices.update_one(live, {"$set": {"revoked_at": datetime.now(UTC)}})

    async def cancel_invites(self, pod: str, member: str) -> int:
        return (await self.db.invites.delete_many({"pod": pod, "member": member})).deleted_count

    async def heard_from(self, pod: str, workspace: str) -> None:
        beat = {"pod": pod, "workspace": workspace, "at": datetime.now(UTC)}
        await self.db.heartbeats.update_one({"_id": f"{pod}/{workspace}"}, {"$set": beat}, upsert=True)

    async def heard_at(self, pod: str) -> dict[str, datetime]:
        return {beat["workspace"]: beat["at"] async for beat in self.db.heartbeats.find({"pod": pod})}
