"""Applies log records to documents in memory, for the live worker and the rebuild alike. Pure."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from projections.folds import activity, memory, records
from projections.folds.records import Change, Document
from schemas.events import Record

FOLDED = (*records.RECORDS, "lessons", "team_model", "activity")
POSITION = "log_offset"
NEWEST_FIRST = [(POSITION, -1), ("_id", 1)]

Key = tuple[str, str]
"""A collection and an `_id`."""


def document_id(pod: str, key: str = "") -> str:
    return f"{pod}/{key}" if key else pod


def keyed_changes(record: Record) -> Iterator[tuple[Key, Change]]:
    for change in chain(records.changes(record), memory.changes(record), activity.changes(record)):
        yield (change.collection, document_id(record.pod, change.key)), change


def apply(documents: dict[Key, Document], offset: int, record: Record) -> None:
    documents.update(changed_by(keyed_changes(record), record.pod, offset, documents.get))


def changed_by(
    changes: Iterable[tuple[Key, Change]], pod: str, offset: int, find: Callable[[Key], Document | None]
) -> dict[Key, Document]:
    """The documents that one record replaces. None is modified, and one that has seen this offset is left alone."""
    changed: dict[Key, Document] = {}
    for key, change in changes:
        stored = find(key) or {}
        if stored.get(POSITION, -1) < offset:
            document = changed.get(key, stored)
            if (fields := change.apply(document)) is not None:
                changed[key] = {"_id": key[1], "pod": pod, **document, **fields, POSITION: offset}
    return changed
