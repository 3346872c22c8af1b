"""The projection worker: follows its share of the log's partitions into Mongo.

Its position is the cursor in Mongo, never Kafka's committed offset, so a dropped database fills again by itself.
"""

from collections.abc import Callable, Iterable
from typing import Any

from projections import fold, store, views
from projections.store import Database
from schemas.events import Record
from schemas.log import Cursor, advance


async def project(db: Database, partition: int, cursor: Cursor, messages: Iterable[tuple[int, bytes]]) -> None:
    """Fold the messages that follow `cursor`. The cursor is saved last, so a crash repeats work and skips none."""
    records: list[tuple[int, Record]] = []
    start = cursor
    for offset, value in messages:
        cursor, record = advance(cursor, offset, value)
        if record:
            records.append((offset, record))
    keys = {key for _, record in records for key, _ in fold.keyed_changes(record)}
    while keys:
        before = await store.load(db, keys)
        after = dict(before)
        for offset, record in records:
            fold.apply(after, offset, record)
        keys = await store.save(db, before, {key: after[key] for key in keys & after.keys()})
    for pod, offset in {record.pod: offset for offset, record in records}.items():
        if derived := await views.derive(db, pod, offset):
            await store.save_unless_newer(db, "graphs", derived["graphs"])
            await views.mirror(db, pod)
            # Last, since the page takes a new loop to mean that the rest is in place.
            await store.save_unless_newer(db, "loops", derived["loops"])
    await store.move_cursor(db, partition, start, cursor)


async def run(db: Database, consumer: Any, on_ready: Callable[[], None]) -> None:
    """Runs until cancelled, on a started aiokafka consumer that is subscribed to the log. Raises on any failure."""
    await store.ensure_indexes(db)
    while True:
        batches = await consumer.getmany(timeout_ms=1000, max_records=1000)
        cursors = await store.load_cursors(db)
        for where in consumer.assignment():
            messages, cursor = batches.get(where, []), cursors[where.partition]
            if where not in consumer.assignment():
                continue
            start, read = cursor.offset, messages[0].offset if messages else await consumer.position(where)
            if start == 0 < read:
                # After an erasure, the log begins later.
                start = (await consumer.beginning_offsets([where]))[where]
            if where not in consumer.assignment():
                continue
            if messages and read == start:
                if cursor.offset == 0:
                    await store.ensure_indexes(db)
                await project(db, where.partition, cursor, ((m.offset, m.value or b"") for m in messages))
            elif read != start:
                consumer.seek(where, start)
        if consumer.assignment():
            on_ready()
