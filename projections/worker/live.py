"""The projection worker: follows its share of the log's partitions into Mongo.

Its position is the cursor in Mongo, never Kafka's committed offset, so a dropped database fills again by itself.

Records are folded as they come. Drawing a pod's views costs far more, so `pacing` decides when.
"""

import asyncio
import time
from collections.abc import Callable, Collection
from typing import Any

from projections.mongo import store
from projections.mongo.batches import fold_together
from projections.mongo.store import Database
from projections.worker.pacing import Pacing
from projections.worker.partition import Partition, store_cursors
from projections.worker.time_share import TimeShare
from schemas.events import Record

BATCH = 1_000
IDLE_SECONDS = 2.0
LONG_IDLE_SECONDS = 15.0
"""A record wakes the worker at once. These are how often it looks whether the database has been dropped."""
GATHER_SECONDS = 0.25
MAX_BACKLOG = 5_000


async def run(db: Database, consumer: Any, on_ready: Callable[[], None]) -> None:
    """Runs until cancelled, on a started aiokafka consumer that is subscribed to the log. Raises on any failure."""
    await store.ensure_indexes(db)
    places: dict[int, Partition] = {}
    try:
        await _follow(db, consumer, places, on_ready)
    finally:
        for place in places.values():
            place.abandon()


async def _follow(db: Database, consumer: Any, places: dict[int, Partition], on_ready: Callable[[], None]) -> None:
    folding = TimeShare(0.15, 2)
    pacing = Pacing()
    busy_at = time.monotonic()
    while True:
        backlog = sum(len(records) for place in places.values() for records in place.backlog.values())
        if backlog or not places:
            patience = GATHER_SECONDS
        elif any(place.undrawn for place in places.values()):
            patience = pacing.wait(places.values())
        else:
            patience = min(max((time.monotonic() - busy_at) / 4, IDLE_SECONDS), LONG_IDLE_SECONDS)
        if backlog > MAX_BACKLOG:
            await asyncio.sleep(GATHER_SECONDS)
        batches = await consumer.getmany(timeout_ms=1000 * patience, max_records=1 if backlog > MAX_BACKLOG else BATCH)
        started = time.monotonic()
        records = await _read(db, consumer, batches, places)
        await fold_together(db, records)
        for place in places.values():
            place.fold_backlog(db)
        if records:
            folding.spend(started)
            busy_at = started
        # Larger batches cost less for each record. A backlog comes in full ones, and is not held up.
        gathered_at = time.monotonic() + (min(folding.wait(), GATHER_SECONDS) if len(records) < BATCH else 0)
        await pacing.draw(db, places.values(), gathered_at)
        await _settle(db, places.values())
        if consumer.assignment():
            on_ready()
        await asyncio.sleep(max(gathered_at - time.monotonic(), 0))


async def _read(db: Database, consumer: Any, batches: Any, places: dict[int, Partition]) -> list[tuple[int, Record]]:
    """The records that follow each partition's place. Where the consumer is not at that place, it is sent there."""
    cursors = await store.load_cursors(db)
    records = []
    for lost in places.keys() - {where.partition for where in consumer.assignment()}:
        places.pop(lost).abandon()
    for where in consumer.assignment():
        cursor = cursors[where.partition]
        place = places.get(where.partition)
        # A rebuild, a drop of the database or another worker has moved it.
        if place is None or place.stored != cursor:
            if place:
                place.abandon()
            place = places[where.partition] = Partition.at(where.partition, cursor)
        if where not in consumer.assignment():
            continue
        messages = batches.get(where, [])
        start = place.log.cursor.offset
        read = messages[0].offset if messages else await consumer.position(where)
        if start == 0 < read:
            # After an erasure, the log begins later.
            start = (await consumer.beginning_offsets([where]))[where]
        if where not in consumer.assignment():
            continue
        if messages and read == start:
            if place.log.cursor.offset == 0:
                await store.ensure_indexes(db)
            records += place.read((message.offset, message.value or b"") for message in messages)
        elif read != start:
            consumer.seek(where, start)
    return records


async def _settle(db: Database, places: Collection[Partition]) -> None:
    for place in places:
        # With no cursor stored yet, a drop of the database would go unnoticed.
        for pod in () if place.stored.offset else [*place.undrawn]:
            await place.draw(db, pod)
        place.forget_old_drawings()
    await store_cursors(db, places)
