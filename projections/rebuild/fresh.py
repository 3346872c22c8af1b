"""One partition of the log, folded from its start and aside from Mongo."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import aclosing

from projections.folds import fold
from projections.folds.fold import POSITION, Key
from projections.folds.records import Change, Document
from projections.folds.saves import PutOff
from projections.mongo import failures
from projections.rebuild.buffer import RebuildBuffer
from schemas.events import Record
from schemas.log import Cursor, WholeRecords
from schemas.topics import EVENTS, Topics

PUT_OFF_BYTES = 2**21
"""Of the log. Saves that are put off stay in memory."""


class Fresh:
    def __init__(self, topics: Topics, partition: int) -> None:
        self.topics = topics
        self.partition = partition
        self.documents = RebuildBuffer()
        self.log = WholeRecords(Cursor())
        self.failed: dict[str, tuple[int, Exception]] = {}
        self.pods: dict[str, int] = {}
        self.records = 0
        self.late: set[Key] | None = None
        """Once the writing has begun, the documents that have changed since, and may have had their turn."""
        self._saves = PutOff()

    def close(self) -> None:
        self.documents.close()

    def owns(self, name: object) -> bool:
        """A pod, or a document's id. The first partition also has whatever cannot be either."""
        owner = self.topics.partition_of(name.partition("/")[0]) if isinstance(name, str) else 0
        return owner == self.partition

    async def catch_up(self, stored: Mapping[Key, Document] | None = None) -> set[Key]:
        """Returns those of the `stored` documents that were right at a position which it passed on the way."""
        due = defaultdict[object, dict[Key, Document]](dict)
        for key, document in (stored or {}).items():
            if isinstance(position := document.get(POSITION), int):
                due[position][key] = document
        right = set[Key]()
        held = 0
        async with aclosing(self.topics.read(EVENTS, self.partition, self.log.cursor.offset)) as messages:
            async for offset, value in messages:
                if record := self.log.advance(offset, value)[1]:
                    if not self._saves.take(offset, record):
                        self._fold(offset, record)
                    self.pods[record.pod] = offset
                    self.records += 1
                    if then := due.get(offset):
                        self._settle([*then])
                        right.update(key for key in then if self.documents.get(key) == then[key])
                held += len(value)
                if held > PUT_OFF_BYTES:
                    held = 0
                    self._settle()
                    # One fetch can be long, and a lease has to be renewed meanwhile.
                    await asyncio.sleep(0)
        self._settle()
        return right

    async def is_of_the_log(self) -> bool:
        """False once an erasure has put a copy in the place of the records that it folded."""
        if (last := max(self.pods.values(), default=None)) is None:
            return True
        return bool([offset async for offset, _ in self.topics.read(EVENTS, self.partition, last, last + 1)])

    def _fold(self, offset: int, record: Record) -> None:
        try:
            changes = [*fold.keyed_changes(record)]
        except Exception as error:
            self._leave_out(record.pod, offset, error)
        else:
            self._settle([key for key, _ in changes])
            self._apply(changes, record.pod, offset)

    def _settle(self, keys: list[Key] | None = None) -> None:
        for changes, pod, offset in self._saves.owed(keys):
            self._apply(changes, pod, offset)

    def _apply(self, changes: Iterable[tuple[Key, Change]], pod: str, offset: int) -> None:
        try:
            changed = fold.changed_by(changes, pod, offset, self.documents.get)
        except Exception as error:
            self._leave_out(pod, offset, error)
        else:
            self.documents.update(changed)
            if self.late is not None:
                self.late.update(key for key in changed if key[0] != "pods")

    def _leave_out(self, pod: str, offset: int, error: Exception) -> None:
        if not failures.is_the_records(error):
            raise error
        self.failed[pod] = (offset, error)
