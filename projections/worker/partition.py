"""How far a projection worker has got in one partition of the log.

A cursor is stored only up to the first record that has not been drawn, so a crash repeats work and skips none.
"""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from projections.mongo import batches, failures, store
from projections.mongo.store import Database
from projections.worker import drawing
from schemas.events import Record
from schemas.log import Cursor, WholeRecords

SAVES_CAN_WAIT_SECONDS = 10.0


class Undrawn(NamedTuple):
    """`before` is the cursor just before the pod's first record that is not drawn, and `offset` is its last one's."""

    before: Cursor
    offset: int
    due: float


class _Unfolded(NamedTuple):
    before: Cursor
    offset: int
    record: Record


@dataclass
class Partition:
    """A pod with a long record gets a `backlog`, which a task of its own folds beside the other pods' records."""

    partition: int
    stored: Cursor
    log: WholeRecords
    undrawn: dict[str, Undrawn] = field(default_factory=dict)
    backlog: dict[str, deque[_Unfolded]] = field(default_factory=dict)
    _tasks: list[asyncio.Task[None]] = field(default_factory=list)

    @classmethod
    def at(cls, partition: int, cursor: Cursor) -> "Partition":
        return cls(partition, cursor, WholeRecords(cursor))

    @property
    def is_settled(self) -> bool:
        return not (self.undrawn or self.backlog)

    def read(self, messages: Iterable[tuple[int, bytes]]) -> list[tuple[int, Record]]:
        """Returns the records that are for the caller to fold."""
        records = []
        for offset, value in messages:
            before, record = self.log.advance(offset, value)
            if record is None:
                continue
            if record.pod in self.backlog or batches.is_long(record):
                self.backlog.setdefault(record.pod, deque()).append(_Unfolded(before, offset, record))
            else:
                records.append((offset, record))
                self._mark(before, offset, record)
        return records

    def fold_backlog(self, db: Database) -> None:
        """Call it once the records that `read` returned are folded. Raises if a task has failed."""
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            task.result()
        for pod in self.backlog.keys() - {task.get_name() for task in self._tasks}:
            self._tasks.append(asyncio.create_task(self._fold_backlog(db, pod), name=pod))

    def abandon(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def draw(self, db: Database, pod: str) -> None:
        offset = self.undrawn.pop(pod).offset
        async with failures.noted(db, pod, offset):
            await drawing.draw(db, pod, offset)

    async def store_cursor(self, db: Database) -> None:
        waiting = [one.before for one in self.undrawn.values()] + [some[0].before for some in self.backlog.values()]
        drawn = min([self.log.between, *waiting], key=lambda cursor: cursor.offset)
        if drawn != self.stored:
            await store.move_cursor(db, self.partition, self.stored, drawn)
            self.stored = drawn

    async def _fold_backlog(self, db: Database, pod: str) -> None:
        records = self.backlog[pod]
        while records:
            await batches.fold_in_slices(db, records[0].offset, records[0].record)
            self._mark(*records.popleft())
        del self.backlog[pod]

    def _mark(self, before: Cursor, offset: int, record: Record) -> None:
        due = time.monotonic() + SAVES_CAN_WAIT_SECONDS * record.is_only_a_save
        earlier = self.undrawn.get(record.pod) or Undrawn(before, offset, due)
        self.undrawn[record.pod] = Undrawn(earlier.before, offset, min(earlier.due, due))
