"""Saves a worker from folding the whole log at each start. Only a cache: any doubt, and the log is read instead."""

import logging
import os
from pathlib import Path

import msgspec

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.log import hash_of
from schemas.topics import EVENTS, Topics
from streams.rules import evolve
from streams.rules.ledger import Ledger

log = logging.getLogger(__name__)


class Snapshots:
    def __init__(self, folder: Path, every: int = 2_000) -> None:
        self.folder, self.every = folder, every
        self.saved_at: dict[int, int] = {}
        # A release that shapes or folds the state differently must not start from another's.
        self.edition = hash_of(encode(msgspec.json.schema(Ledger)) + Path(evolve.__file__).read_bytes())

    async def load(self, topics: Topics, partition: int) -> Ledger:
        try:
            ledger = decode(self._path(partition).read_bytes(), Ledger)
        except (OSError, Undecodable):
            return Ledger()
        offset = ledger.cursor.offset
        last = [hash_of(value) async for _, value in topics.read(EVENTS, partition, max(offset - 1, 0), offset)]
        if last != [ledger.cursor.head]:
            return Ledger()
        self.saved_at[partition] = offset
        return ledger

    def offer(self, partition: int, ledger: Ledger) -> None:
        if ledger.cursor.offset - self.saved_at.get(partition, 0) < self.every:
            return
        self.saved_at[partition] = ledger.cursor.offset
        draft = self.folder / f"{partition}-{os.getpid()}.draft"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(encode(ledger))
            for old in self.folder.glob(f"{partition}-*.json"):
                old.unlink(missing_ok=True)
            draft.replace(self._path(partition))
        except OSError as error:
            log.warning("No snapshot of partition %d, so the next start is slower: %s", partition, error)

    def _path(self, partition: int) -> Path:
        return self.folder / f"{partition}-{self.edition}.json"
