"""Device tokens and pod keys, in a database of their own that is never rebuilt or exported.

There is a document for each token. A browser that signs in again gets another token, under the same device id.
"""

import hmac
import secrets
from base64 import urlsafe_b64encode
from datetime import UTC, datetime
from typing import NamedTuple

from pymongo import ReturnDocument

from connectors.gateway.connection import pin_of
from podmate.server.accounts.invites import Invites, hashed
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.queries.presence import Heard
from schemas.errors import PodmateError
from schemas.http.joining import Invitation, InvitationRequest, JoinRequest, Membership


class Device(NamedTuple):
    id: str
    pod: str
    member: str


class Gateway(NamedTuple):
    """Where members reach it. `certificate` is its own, as PEM, if they must pin that."""

    url: str
    certificate: str = ""

    def invite(self, code: str) -> str:
        return f"{self.url}/join#{code}" + (f".{pin_of(self.certificate)}" if self.certificate else "")

    @property
    def trust_line(self) -> str:
        return f"podmate trust {self.url}" + (f"/#{pin_of(self.certificate)}" if self.certificate else "")


def _code(invite: str) -> str:
    """A client may send the URL's whole fragment, which can end in a pin."""
    return invite.partition(".")[0]


def _token(code: str, secret: str | None) -> str:
    """The same secret and invite give the same token, so a lost reply can be repeated though no token is stored."""
    digest = hmac.digest((secret or secrets.token_hex(32)).encode(), code.encode(), "sha256")
    return "pm_" + urlsafe_b64encode(digest).decode().rstrip("=")


class Access:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.invites = Invites(db)

    async def announce(self, gateway: Gateway) -> None:
        """The gateway says where members reach it, for the invites to come."""
        await self.db.invites.create_index("expires_at", expireAfterSeconds=0)
        await self.db.heartbeats.create_index("pod")
        await self.db.cut_off.create_index("pod")
        await self.db.devices.create_index("browser", sparse=True)
        await self.db.gateway.replace_one({"_id": "gateway"}, gateway._asdict(), upsert=True)

    async def gateway(self) -> Gateway | None:
        found = await self.db.gateway.find_one()
        return Gateway(found["url"], found.get("certificate", "")) if found else None

    async def invite(self, pod: str, member: str, by: Device | None = None, seats: int = 0) -> str:
        """The URL. Only a replay's may have `seats`, since whoever holds it can then be this member many times."""
        gateway = await self.gateway()
        if gateway is None:
            raise PodmateError("No gateway has run on this MongoDB yet: start `podmate up` or `podmate serve` first.")
        code = await self.invites.make(pod, member, by.member if by else None, by.id if by else None, seats)
        return gateway.invite(code)

    async def invitation(self, request: InvitationRequest) -> Invitation | None:
        code = _code(request.invite)
        invite = await self.invites.find(code, _token(code, request.secret))
        if invite is None:
            return None
        return Invitation(invite["pod"], invite["member"], "seats" in invite, invite.get("by") == invite["member"])

    async def redeem(self, request: JoinRequest) -> Membership | None:
        code = _code(request.invite)
        token = _token(code, request.secret)
        device = await self.db.devices.find_one({"_id": hashed(token)})
        if device is None and (invite := await self.invites.spend(code, token)):
            device = await self._admit(invite["pod"], invite["member"], token, request)
        if device is None or device.get("revoked_at"):
            return None
        key = await self._key(device["pod"]) if request.client == "checkout" else ""
        return Membership(device["pod"], device["member"], device["id"], token, key)

    async def authenticate(self, token: str) -> Device | None:
        found = await self.db.devices.find_one({"_id": hashed(token), "revoked_at": None})
        return Device(found["id"], found["pod"], found["member"]) if found else None

    async def devices(self, pod: str) -> list[Document]:
        tokens = self.db.devices.find({"pod": pod}, {"_id": 0, "browser": 0}, sort=[("member", 1), ("joined_at", 1)])
        first: dict[str, Document] = {}
        async for one in tokens:
            first.setdefault(one["id"], one)
        return [*first.values()]

    async def signed_in(self, browser: str) -> set[Device]:
        """Usually one, but two tabs that sign in at the same moment make two."""
        found = self.db.devices.find({"browser": hashed(browser), "revoked_at": None})
        return {Device(one["id"], one["pod"], one["member"]) async for one in found}

    async def revoke(self, pod: str, device: str) -> None:
        live = {"pod": pod, "id": device, "revoked_at": None}
        await self.db.devices.update_many(live, {"$set": {"revoked_at": datetime.now(UTC)}})

    async def still_valid(self, tokens: set[str]) -> set[str]:
        by_hash = {hashed(token): token for token in tokens}
        found = self.db.devices.find({"_id": {"$in": [*by_hash]}, "revoked_at": None}, {"_id": 1})
        return {by_hash[device["_id"]] async for device in found}

    async def heard_from(self, pod: str, workspace: str) -> None:
        beat = {"pod": pod, "workspace": workspace, "at": datetime.now(UTC)}
        await self.db.heartbeats.update_one({"_id": f"{pod}/{workspace}"}, {"$set": beat}, upsert=True)

    async def cut_off(self, pod: str, member: str) -> None:
        """No work is expected of this member until they join again."""
        await self.db.cut_off.replace_one({"_id": f"{pod}/{member}"}, {"pod": pod, "member": member}, upsert=True)

    async def heard(self, pod: str) -> Heard:
        beats = {beat["workspace"]: beat["at"] async for beat in self.db.heartbeats.find({"pod": pod})}
        return Heard(beats, frozenset(await self.db.cut_off.distinct("member", {"pod": pod})))

    async def _admit(self, pod: str, member: str, token: str, request: JoinRequest) -> Document | None:
        device: Document = {"id": secrets.token_hex(6), "pod": pod, "member": member, "name": request.device_name}
        device["joined_at"] = datetime.now(UTC)
        await self.db.cut_off.delete_one({"_id": f"{pod}/{member}"})
        if request.browser:
            device["browser"] = hashed(request.browser)
            known = (one.id for one in await self.signed_in(request.browser) if (one.pod, one.member) == (pod, member))
            device["id"] = next(known, device["id"])
        return await self.db.devices.find_one_and_update(
            {"_id": hashed(token)}, {"$setOnInsert": device}, upsert=True, return_document=ReturnDocument.AFTER
        )

    async def _key(self, pod: str) -> str:
        new = {"$setOnInsert": {"key": secrets.token_hex(32)}}
        found = await self.db.keys.find_one_and_update(
            {"_id": pod}, new, upsert=True, return_document=ReturnDocument.AFTER
        )
        assert found
        return str(found["key"])
