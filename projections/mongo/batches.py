"""Folds records into the stored documents: many small ones at once, or a long one a little at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from projections.folds import fold
from projections.folds.fold import Key
from projections.folds.records import Change
from projections.mongo import failures, store
from projections.mongo.store import Database
from schemas.events import Record, WorkChanged, WorkWithdrawn

SLICE = 100
"""Documents, or changes to them. Between slices, other pods have their turn."""

_Step = tuple[Sequence[tuple[Key, Change]], str, int]


def is_long(record: Record) -> bool:
    files = sum(len(event.cleared) for event in record.events if isinstance(event, WorkChanged | WorkWithdrawn))
    files += sum(len(event.changed) for event in record.events if isinstance(event, WorkChanged))
    return len(record.events) + files > SLICE


async def fold_together(db: Database, records: list[tuple[int, Record]]) -> None:
    try:
        await _store(db, [([*fold.keyed_changes(record)], record.pod, offset) for offset, record in records])
    except Exception as error:
        if not failures.is_the_records(error):
            raise
        for offset, record in records:
            await fold_in_slices(db, offset, record)


async def fold_in_slices(db: Database, offset: int, record: Record) -> None:
    async with failures.noted(db, record.pod, offset):
        by_key = defaultdict[Key, list[tuple[Key, Change]]](list)
        for number, (key, change) in enumerate(fold.keyed_changes(record), 1):
            by_key[key].append((key, change))
            if number % SLICE == 0:
                await asyncio.sleep(0.001)
        keys = sorted(by_key, key=lambda key: key[0] == "pods")
        for start in range(0, len(keys), SLICE):
            changes = [change for key in keys[start : start + SLICE] for change in by_key[key]]
            await _store(db, [(changes, record.pod, offset)])


async def _store(db: Database, steps: Sequence[_Step]) -> None:
    keys = {key for changes, _, _ in steps for key, _ in changes}
    while keys:
        before = await store.load(db, keys)
        after = dict(before)
        for changes, pod, offset in steps:
            after |= fold.changed_by(changes, pod, offset, after.get)
        keys = await store.save(db, before, {key: after[key] for key in keys & after.keys()})
