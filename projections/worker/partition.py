"""How far a projection worker has got in one partition of the log.

A cursor is stored only up to the first record that has not been drawn, so a crash repeats work and skips none.
"""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from projections.folds.saves import path_of, plain_save
from projections.mongo import batches, failures, store
from projections.mongo.store import Database
from projections.views.pod import WorkedOn
from projections.worker import drawing
from schemas.events import Record
from schemas.log import Cursor, WholeRecords

NEWS_CAN_WAIT_SECONDS = 0.25
SAVES_CAN_WAIT_SECONDS = 1.0
TRUSTED_SECONDS = 120.0
"""How long a worker builds on what it drew. Then it forgets, which frees the memory and mends any damage."""


class Undrawn(NamedTuple):
    """`before` is the cursor just before the pod's first record that is not drawn, and `offset` is its last one's.

    `saved` are the files of those records, or None if any was more than a plain save.
    """

    before: Cursor
    offset: int
    due: float
    saved: frozenset[WorkedOn] | None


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
    drawn: dict[str, drawing.Drawn] = field(default_factory=dict)
    backlog: dict[str, deque[_Unfolded]] = field(default_factory=dict)
    _tasks: list[asyncio.Task[None]] = field(default_factory=list)

    @classmethod
    def at(cls, partition: int, cursor: Cursor) -> "Partition":
        return cls(partition, cursor, WholeRecords(cursor))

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

    def is_steady(self, pod: str) -> bool:
        """Whether the pod's undrawn records leave its drawing as it is."""
        saved = self.undrawn[pod].saved
        return saved is not None and pod in self.drawn and pod not in self.backlog and saved <= self.drawn[pod].steady

    async def draw(self, db: Database, pod: str) -> None:
        offset = self.undrawn.pop(pod).offset
        async with failures.noted(db, pod, offset):
            if drawn := await drawing.draw(db, pod, offset, self.drawn.pop(pod, None)):
                self.drawn[pod] = drawn

    def forget_old_drawings(self) -> None:
        since = time.monotonic() - TRUSTED_SECONDS
        self.drawn = {pod: drawn for pod, drawn in self.drawn.items() if drawn.checked > since}

    def drawn_up_to(self) -> Cursor:
        waiting = [one.before for one in self.undrawn.values()] + [some[0].before for some in self.backlog.values()]
        return min([self.log.between, *waiting], key=lambda cursor: cursor.offset)

    async def _fold_backlog(self, db: Database, pod: str) -> None:
        records = self.backlog[pod]
        while records:
            await batches.fold_in_slices(db, records[0].offset, records[0].record)
            self._mark(*records.popleft())
        del self.backlog[pod]

    def _mark(self, before: Cursor, offset: int, record: Record) -> None:
        due = time.monotonic() + (SAVES_CAN_WAIT_SECONDS if record.is_only_a_save else NEWS_CAN_WAIT_SECONDS)
        earlier = self.undrawn.get(record.pod) or Undrawn(before, offset, due, frozenset())
        saved = None
        if earlier.saved is not None and (event := plain_save(record)):
            saved = earlier.saved | {(event.workspace, path_of(event))}
        self.undrawn[record.pod] = Undrawn(earlier.before, offset, min(earlier.due, due), saved)


async def move_on(db: Database, steady: list[tuple[Partition, str]]) -> None:
    """Brings these pods' views up to date without drawing. If any is not as the worker left it, all stay undrawn."""
    moves = {pod: (place.drawn[pod].offset, place.undrawn[pod].offset) for place, pod in steady}
    try:
        has_moved = await drawing.move_on(db, moves)
    except Exception as error:
        if not failures.is_the_records(error):
            raise
        # Drawing each finds out whose it is.
        has_moved = False
    for place, pod in steady:
        last = place.drawn.pop(pod)
        if has_moved:
            place.drawn[pod] = last._replace(offset=place.undrawn.pop(pod).offset)


async def store_cursors(db: Database, places: Iterable[Partition]) -> None:
    moved = [(place, cursor) for place in places if (cursor := place.drawn_up_to()) != place.stored]
    await store.move_cursors(db, {place.partition: (place.stored, cursor) for place, cursor in moved})
    for place, cursor in moved:
        place.stored = cursor
