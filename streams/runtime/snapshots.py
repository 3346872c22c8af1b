"""Saves a worker from folding the whole log at each start. Only a cache: any doubt, and the log is read instead.

A snapshot goes into the worker's own folder, and to a store that every worker can reach, since the one that takes over
may be on another machine.
"""

import asyncio
import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Protocol

import msgspec

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.log import hash_of
from schemas.topics import EVENTS, Topics
from streams import rules
from streams.rules.ledger import Ledger

log = logging.getLogger(__name__)

BYTES_PER_RECORD = 2_000
"""A large state is saved less often, so that saving it never costs much more than this for each record."""


class SharedSnapshots(Protocol):
    """Neither call raises or waits for long: a stage goes on without it."""

    async def get(self, partition: int, edition: str, beyond: int) -> bytes | None:
        """The latest snapshot, if it is from later in the log than `beyond`."""

    async def put(self, partition: int, edition: str, offset: int, snapshot: bytes) -> None: ...


class Snapshots:
    def __init__(self, folder: Path, every: int = 2_000, shared: SharedSnapshots | None = None) -> None:
        self.folder = folder
        self.every = every
        self.shared = shared
        self.saved_at: dict[int, int] = {}
        self._sizes: dict[int, int] = {}
        self._sharing: dict[int, asyncio.Task[None]] = {}
        self.edition = _edition()

    async def load(self, topics: Topics, partition: int) -> Ledger:
        ledger = Ledger()
        with suppress(OSError):
            ledger = await _confirmed(self._path(partition).read_bytes(), topics, partition) or ledger
        if self.shared and (stored := await self.shared.get(partition, self.edition, ledger.cursor.offset)):
            ledger = await _confirmed(stored, topics, partition) or ledger
        self.saved_at[partition] = ledger.cursor.offset
        return ledger

    def is_due(self, partition: int, ledger: Ledger) -> bool:
        records = ledger.cursor.offset - self.saved_at.get(partition, 0)
        return records >= max(self.every, self._sizes.get(partition, 0) // BYTES_PER_RECORD)

    def offer(self, partition: int, ledger: Ledger) -> None:
        if not self.is_due(partition, ledger):
            return
        offset = ledger.cursor.offset
        snapshot = encode(ledger)
        self.saved_at[partition] = offset
        self._sizes[partition] = len(snapshot)
        self._write(partition, snapshot)
        if self.shared:
            self._sharing[partition] = asyncio.create_task(self.shared.put(partition, self.edition, offset, snapshot))

    def _write(self, partition: int, snapshot: bytes) -> None:
        draft = self.folder / f"{partition}-{os.getpid()}.draft"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(snapshot)
            for old in self.folder.glob(f"{partition}-*.json"):
                old.unlink(missing_ok=True)
            draft.replace(self._path(partition))
        except OSError as error:
            log.warning("No snapshot of partition %d, so the next start is slower: %s", partition, error)

    def _path(self, partition: int) -> Path:
        return self.folder / f"{partition}-{self.edition}.json"


@cache
def _edition() -> str:
    """A release with other rules, or another shape of state, must not start from this one's snapshots."""
    sources = sorted(Path(rules.__file__).parent.rglob("*.py"))
    return hash_of(encode(msgspec.json.schema(Ledger)) + b"".join(path.read_bytes() for path in sources))


async def _confirmed(snapshot: bytes, topics: Topics, partition: int) -> Ledger | None:
    try:
        ledger = decode(snapshot, Ledger)
    except Undecodable:
        return None
    offset = ledger.cursor.offset
    last = [hash_of(value) async for _, value in topics.read(EVENTS, partition, max(offset - 1, 0), offset)]
    return ledger if last == [ledger.cursor.head] else None
