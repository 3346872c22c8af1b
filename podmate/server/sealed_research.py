"""Carries what a member is reading to the match stage, which alone can open it.

A page's title may be private, and must be stored nowhere until it matches a teammate's work. So each match worker makes
a key that exists only in its memory, and the gateway and the vision stage encrypt to that. A backup of Mongo holds
nothing that can be read, and a worker that restarts cannot open what was sealed before.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hpke import AEAD, KDF, KEM, Suite
from pymongo.errors import PyMongoError

from podmate.server.backend import Backend
from schemas.codec import decode, encode
from schemas.domain.screens import AGENT_RESEARCH_SECONDS, Observation
from schemas.signals import Observed

PATIENCE_SECONDS = 2
PADDED_BYTES = 512
"""More than any research takes, so that a title's length does not show."""

_SUITE = Suite(KEM.X25519, KDF.HKDF_SHA256, AEAD.AES_128_GCM)


async def seal(backend: Backend, pod: str, seen: Observed) -> None:
    """Replaces what that screen was reading. Until a match worker has run, there is no one to seal it for."""
    private = backend.access.db
    name = f"{pod}/{seen.screen}"
    if key := await private.research_keys.find_one({"_id": backend.kafka.partition_of(pod)}):
        text = encode(seen.observation).ljust(PADDED_BYTES)
        sealed = _SUITE.encrypt(text, X25519PublicKey.from_public_bytes(key["public"]), name.encode())
        document = {"pod": pod, "member": seen.member, "at": datetime.now(UTC), "sealed": sealed}
        await private.research.replace_one({"_id": name}, document, upsert=True)


async def seal_if_possible(backend: Backend, pod: str, seen: Observed) -> None:
    """For a stage, which goes on without Mongo. The screen's next heartbeat seals it again."""
    with suppress(PyMongoError, TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await seal(backend, pod, seen)


class ResearchKey:
    """One match worker's key."""

    def __init__(self, backend: Backend) -> None:
        self._db = backend.access.db
        self._key = X25519PrivateKey.generate()

    async def announce(self, partition: int) -> bool:
        public = self._key.public_key().public_bytes_raw()
        with suppress(PyMongoError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._db.research.create_index("at", expireAfterSeconds=AGENT_RESEARCH_SECONDS)
                await self._db.research_keys.replace_one({"_id": partition}, {"public": public}, upsert=True)
            return True
        return False

    async def open(self, screens: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Observation]:
        named = {f"{pod}/{screen}": (pod, screen) for pod, screen in screens}
        opened: dict[tuple[str, str], Observation] = {}
        with suppress(PyMongoError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                async for found in self._db.research.find({"_id": {"$in": [*named]}}):
                    with suppress(InvalidTag):
                        text = _SUITE.decrypt(found["sealed"], self._key, found["_id"].encode())
                        opened[named[found["_id"]]] = decode(text, Observation)
        return opened
