"""Invites, device tokens and pod keys, in a database of their own that is never rebuilt or exported.

Invites and tokens are at least 192 random bits, so a plain SHA-256 of them is safe to store.
"""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from pymongo import ReturnDocument

from projections.records import Document
from projections.store import Database
from schemas.api import JoinRequest, Membership
from schemas.errors import PodmateError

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

    async def invite(self, pod: str, member: str, by: str | None = None) -> str:
        """The URL. Its code is the fragment, which browsers and proxies never log."""
        url = await self.gateway_url()
        if url is None:
            raise PodmateError("No gateway has run on this MongoDB yet: start `podmate up` or `podmate serve` first.")
        code, expires_at = secrets.token_hex(24), datetime.now(UTC) + INVITE_LASTS
        invite = {"pod": pod, "member": member, "by": by, "expires_at": expires_at, "unused": ["checkout", "browser"]}
        await self.db.invites.insert_one({"_id": _hashed(code)} | invite)
        return f"{url}/join#{code}"

    async def reserve_name(self, pod: str, member: str) -> None:
        """The operator has invited this member, so no one else may."""
        await self.db.names.update_one({"_id": f"{pod}/{member.casefold()}"}, {"$set": {"by": None}}, upsert=True)

    async def claim_name(self, pod: str, member: str, by: str) -> bool:
        """Whether `by` may hand out a name: only the member who first asked for it, and only until it is in use."""
        claim = await self.db.names.find_one_and_update(
            {"_id": f"{pod}/{member.casefold()}"},
            {"$setOnInsert": {"by": by, "member": member}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        return bool(
            claim and (claim["by"], claim.get("member")) == (by, member)
        ) and not await self.db.devices.find_one({"pod": pod, "member": member})

    async def redeem(self, request: JoinRequest) -> Membership | None:
        """An invite gives one token for a device's checkouts, and one for a browser."""
        now = datetime.now(UTC)
        usable = {"_id": _hashed(request.invite), "expires_at": {"$gt": now}, "unused": request.client}
        invite = await self.db.invites.find_one_and_update(usable, {"$pull": {"unused": request.client}})
        if invite is None:
            return None
        pod, member = invite["pod"], invite["member"]
        # A teammate's spare invites in this name would let them act as its owner.
        spare = {"pod": pod, "member": member, "by": {"$nin": [None, member]}, "_id": {"$ne": invite["_id"]}}
        await self.db.invites.delete_many(spare)
        key = await self.db.keys.find_one_and_update(
            {"_id": pod},
            {"$setOnInsert": {"key": secrets.token_hex(32)}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        assert key
        device, token = secrets.token_hex(6), "pm_" + secrets.token_urlsafe(32)
        joined = {"id": device, "pod": pod, "member": member, "name": request.device_name, "joined_at": now}
        await self.db.devices.insert_one({"_id": _hashed(token)} | joined)
        return Membership(pod, member, device, token, key["key"] if request.client == "checkout" else "")

    async def authenticate(self, token: str) -> Device | None:
        found = await self.db.devices.find_one({"_id": _hashed(token), "revoked_at": None})
        return Device(found["id"], found["pod"], found["member"]) if found else None

    async def devices(self, pod: str) -> list[Document]:
        return await self.db.devices.find({"pod": pod}, {"_id": 0}, sort=[("member", 1), ("joined_at", 1)]).to_list()

    async def revoke(self, pod: str, device: str) -> None:
        live = {"pod": pod, "id": device, "revoked_at": None}
        await self.db.devices.update_one(live, {"$set": {"revoked_at": datetime.now(UTC)}})

    async def cancel_invites(self, pod: str, member: str) -> int:
        """Those for the member, and those that the member made for others."""
        theirs = {"pod": pod, "$or": [{"member": member}, {"by": member}]}
        unused = await self.db.invites.count_documents(theirs | {"unused": "checkout"})
        await self.db.invites.delete_many(theirs)
        return unused

    async def still_valid(self, tokens: set[str]) -> set[str]:
        by_hash = {_hashed(token): token for token in tokens}
        found = self.db.devices.find({"_id": {"$in": [*by_hash]}, "revoked_at": None}, {"_id": 1})
        return {by_hash[device["_id"]] async for device in found}

    async def heard_from(self, pod: str, workspace: str) -> None:
        beat = {"pod": pod, "workspace": workspace, "at": datetime.now(UTC)}
        await self.db.heartbeats.update_one({"_id": f"{pod}/{workspace}"}, {"$set": beat}, upsert=True)

    async def heard_at(self, pod: str) -> dict[str, datetime]:
        return {beat["workspace"]: beat["at"] async for beat in self.db.heartbeats.find({"pod": pod})}
