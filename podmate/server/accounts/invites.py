"""Invites, and who may make one in which name. An invite works once.

Its first use empties `unused` and notes the token that it became, so the same request can be repeated and no other.
A replay's link is the exception: it counts down its `seats` instead.
"""

import re
import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from pymongo import ReturnDocument

from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.names import name_key

INVITE_LASTS = timedelta(days=7)
REPLAY_SEATS = 1_000

# A stored invite that lacks either of these has been used.
_UNUSED = ["checkout", "browser"]


def hashed(secret: str) -> str:
    """Invites and tokens are at least 192 random bits, so a plain SHA-256 of them is safe to store."""
    return sha256(secret.encode()).hexdigest()


def _name_id(pod: str, member: str) -> str:
    return f"{pod}/{name_key(member)}"


def _unexpired() -> Document:
    return {"expires_at": {"$gt": datetime.now(UTC)}}


class Invites:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def make(self, pod: str, member: str, by: str | None, device: str | None, seats: int = 0) -> str:
        """The code. `by` and `device` are the member and the device that asked, unless the operator did."""
        code = secrets.token_hex(24)
        expires_at = datetime.now(UTC) + INVITE_LASTS
        invite: Document = {"pod": pod, "member": member, "by": by, "device": device, "expires_at": expires_at}
        invite |= {"seats": seats} if seats else {}
        await self._db.invites.insert_one({"_id": hashed(code), "unused": _UNUSED} | invite)
        return code

    async def find(self, code: str, token: str) -> Document | None:
        """The invite, if it is unused or was spent on this very token."""
        return await self._db.invites.find_one(self._open_to(code, token))

    async def spend(self, code: str, token: str) -> Document | None:
        # The last seat is spent as an invite is.
        several = self._open_to(code, token) | {"seats": {"$gt": 1}}
        if shared := await self._db.invites.find_one_and_update(several, {"$inc": {"seats": -1}}):
            return shared
        spent = {"$set": {"unused": [], "became": hashed(token)}}
        invite = await self._db.invites.find_one_and_update(self._open_to(code, token), spent)
        if invite:
            # A teammate's spare invites in this name would let them act as its owner.
            spare = {"member": invite["member"], "by": {"$nin": [None, invite["member"]]}, "unused": _UNUSED}
            await self._cancel(invite["pod"], spare)
        return invite

    async def cancel_of_member(self, pod: str, member: str) -> int:
        """Those for the member, and those that the member made for others."""
        return await self._cancel(pod, {"$or": [{"member": member}, {"by": member}]})

    async def cancel_of_device(self, pod: str, member: str, device: str, only_own: bool = False) -> int:
        """Those that it made, or may have: not every stored invite names its device. `only_own` spares newcomers'."""
        made = {"by": member, "device": {"$in": [device, None]}, "unused": _UNUSED}
        return await self._cancel(pod, made | ({"member": member} if only_own else {}))

    async def cancel_unused(self, pod: str, member: str, by: str | None) -> int:
        """Those for the member that `by` made. The operator, who is None, cancels anyone's."""
        return await self._cancel(pod, {"member": member, "unused": _UNUSED} | ({"by": by} if by else {}))

    async def unused_by(self, pod: str, by: str) -> dict[str, datetime]:
        """When the last of them for each member expires."""
        found = self._db.invites.find({"pod": pod, "by": by, "unused": _UNUSED} | _unexpired(), sort=["expires_at"])
        return {invite["member"]: invite["expires_at"] async for invite in found}

    async def any_for(self, pod: str, member: str) -> bool:
        """A spent one counts too, since its device may be a moment from being stored."""
        return bool(await self._db.invites.find_one({"pod": pod, "member": member} | _unexpired()))

    async def claimed_by(self, pod: str, by: str) -> list[str]:
        return await self._db.names.distinct("member", {"_id": {"$regex": f"^{re.escape(pod)}/"}, "by": by})

    async def release_name(self, pod: str, member: str) -> None:
        await self._db.names.delete_one({"_id": _name_id(pod, member)})

    async def reserve_name(self, pod: str, member: str) -> None:
        """The operator has invited this member, so no one else may."""
        await self._db.names.update_one({"_id": _name_id(pod, member)}, {"$set": {"by": None}}, upsert=True)

    async def claim_name(self, pod: str, member: str, by: str) -> bool:
        """Whether `by` may hand out a name: only the member who first asked for it, and only until it is in use."""
        claim = await self._db.names.find_one_and_update(
            {"_id": _name_id(pod, member)},
            {"$setOnInsert": {"by": by, "member": member}},
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        return bool(
            claim and (claim["by"], claim.get("member")) == (by, member)
        ) and not await self._db.devices.find_one({"pod": pod, "member": member})

    @staticmethod
    def _open_to(code: str, token: str) -> Document:
        return {"_id": hashed(code), "$or": [{"unused": _UNUSED}, {"became": hashed(token)}]} | _unexpired()

    async def _cancel(self, pod: str, which: Document) -> int:
        """Returns how many of them could still have been used."""
        usable = await self._db.invites.count_documents(which | {"pod": pod, "unused": _UNUSED} | _unexpired())
        await self._db.invites.delete_many(which | {"pod": pod})
        return usable
