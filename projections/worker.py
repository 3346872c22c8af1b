"""The projection worker: follows its share of the log's partitions into Mongo.

Its position is the cursor in Mongo, never Kafka's committed offset, so a dropped database fills again by itself.

Records are folded as they come. Drawing a pod's views costs far more, so a busy worker draws once for many records,
and first the pods where something more than saving has happened. A cursor is stored only up to the first record that
has not been drawn, so a crash repeats work and skips none.
"""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from projections import fold, store, views
from projections.allowance import Allowance
from projections.store import Database
from schemas.events import Record
from schemas.log import Cursor, advance

BATCH = 1_000
IDLE_SECONDS = 2.0
SAVES_CAN_WAIT_SECONDS = 10.0
GATHER_SECONDS = 0.25


@dataclass
class _Undrawn:
    """`before` is the cursor just before the pod's first record that is not drawn, and `offset` is its last one's."""

    before: Cursor
    offset: int
    due: float


@dataclass
class _Place:
    """How far a partition is folded, and how far that is `stored`."""

    partition: int
    stored: Cursor
    folded: Cursor
    undrawn: dict[str, _Undrawn] = field(default_factory=dict)

    def read(self, messages: Iterable[tuple[int, bytes]]) -> list[tuple[int, Record]]:
        records, now = [], time.monotonic()
        for offset, value in messages:
            before = self.folded
            self.folded, record = advance(before, offset, value)
            if record:
                records.append((offset, record))
                due = now + SAVES_CAN_WAIT_SECONDS * record.is_only_a_save
                earlier = self.undrawn.get(record.pod) or _Undrawn(before, offset, due)
                self.undrawn[record.pod] = _Undrawn(earlier.before, offset, min(earlier.due, due))
        return records

    async def draw(self, db: Database, pod: str) -> None:
        await views.draw(db, pod, self.undrawn.pop(pod).offset)

    async def store_cursor(self, db: Database) -> None:
        drawn = min((one.before for one in self.undrawn.values()), key=lambda one: one.offset, default=self.folded)
        if drawn != self.stored:
            await store.move_cursor(db, self.partition, self.stored, drawn)
            self.stored = drawn

    async def finish(self, db: Database) -> None:
        for pod in [*self.undrawn]:
            await self.draw(db, pod)
        await self.store_cursor(db)


async def project(db: Database, partition: int, cursor: Cursor, messages: Iterable[tuple[int, bytes]]) -> None:
    """Fold and draw the messages that follow `cursor`."""
    place = _Place(partition, cursor, cursor)
    await _fold(db, place.read(messages))
    await place.finish(db)


async def run(db: Database, consumer: Any, on_ready: Callable[[], None]) -> None:
    """Runs until cancelled, on a started aiokafka consumer that is subscribed to the log. Raises on any failure."""
    await store.ensure_indexes(db)
    places: dict[int, _Place] = {}
    folding, drawing = Allowance(0.15, 2), Allowance(0.15, 3)
    while True:
        is_drawn = places and not any(place.undrawn for place in places.values())
        patience = IDLE_SECONDS if is_drawn else drawing.wait() if places else GATHER_SECONDS
        batches = await consumer.getmany(timeout_ms=1000 * patience, max_records=BATCH)
        started = time.monotonic()
        records = await _read(db, consumer, batches, places)
        await _fold(db, records)
        folding.spend(started)
        await _draw(db, places.values(), drawing)
        if consumer.assignment():
            on_ready()
        if len(records) < BATCH:
            # Larger batches cost less for each record. A backlog comes in full ones, and is not held up.
            await asyncio.sleep(min(folding.wait(), GATHER_SECONDS))


async def _read(db: Database, consumer: Any, batches: Any, places: dict[int, _Place]) -> list[tuple[int, Record]]:
    """The records that follow each partition's place. Where the consumer is not at that place, it is sent there."""
    cursors, records = await store.load_cursors(db), []
    for lost in places.keys() - {where.partition for where in consumer.assignment()}:
        del places[lost]
    for where in consumer.assignment():
        cursor, place = cursors[where.partition], places.get(where.partition)
        # A rebuild, a drop of the database or another worker has moved it.
        if place is None or place.stored != cursor:
            place = places[where.partition] = _Place(where.partition, cursor, cursor)
        if where not in consumer.assignment():
            continue
        messages = batches.get(where, [])
        start, read = place.folded.offset, messages[0].offset if messages else await consumer.position(where)
        if start == 0 < read:
            # After an erasure, the log begins later.
            start = (await consumer.beginning_offsets([where]))[where]
        if where not in consumer.assignment():
            continue
        if messages and read == start:
            if place.folded.offset == 0:
                await store.ensure_indexes(db)
            records += place.read((message.offset, message.value or b"") for message in messages)
        elif read != start:
            consumer.seek(where, start)
    return records


async def _fold(db: Database, records: list[tuple[int, Record]]) -> None:
    steps = [([*fold.keyed_changes(record)], record.pod, offset) for offset, record in records]
    keys = {key for changes, _, _ in steps for key, _ in changes}
    while keys:
        before = await store.load(db, keys)
        after = dict(before)
        for changes, pod, offset in steps:
            after |= fold.changed_by(changes, pod, offset, after.get)
        keys = await store.save(db, before, {key: after[key] for key in keys & after.keys()})


async def _draw(db: Database, places: Iterable[_Place], allowance: Allowance) -> None:
    waiting = [(one.due, pod, place) for place in places for pod, one in place.undrawn.items()]
    began = time.monotonic()
    for _, pod, place in sorted(waiting, key=lambda one: one[:2]):
        # The records that have come meanwhile go first.
        if allowance.wait() or (started := time.monotonic()) - began > GATHER_SECONDS:
            break
        await place.draw(db, pod)
        allowance.spend(started)
    for place in places:
        # With no cursor stored yet, a drop of the database would go unnoticed.
        await (place.store_cursor(db) if place.stored.offset else place.finish(db))
