"""The one way to read the log.

A paused or outdated worker can append to a partition that it no longer owns, and a failed send can leave a hole.
So each record names the hash of the one before it, and every reader accepts only the record that extends its head.
Whatever else lands in the topic is dropped by all readers alike.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from schemas.codec import convert, decode_if_sound, encode, parse
from schemas.errors import PodmateError, Undecodable
from schemas.events import Event, Record


class LogUnreadable(PodmateError):
    """Stop: the record is part of the log, so skipping it would fork this reader from the others."""


class Cursor(Struct, frozen=True):
    """The next offset to read, and the hash of the last accepted record. Always saved together."""

    offset: int = 0
    head: str = ""


def hash_of(value: bytes) -> str:
    return blake2b(value, digest_size=12).hexdigest()


def advance(cursor: Cursor, offset: int, value: bytes) -> tuple[Cursor, Record | None]:
    """Step over one message, and return its record if it belongs to the log."""
    if offset < cursor.offset:
        return cursor, None
    if (record := decode_if_sound(value, Record)) and record.prev == cursor.head:
        return Cursor(offset + 1, hash_of(value)), record
    try:
        fields = parse(value)
    except Undecodable:
        fields = None
    if not isinstance(fields, dict) or fields.get("prev") != cursor.head:
        return Cursor(offset + 1, cursor.head), None
    try:
        record = convert(fields, Record)
    except Undecodable as error:
        raise LogUnreadable(f"Cannot read the log at offset {offset} ({error}): upgrade Podmate.") from None
    return Cursor(offset + 1, hash_of(value)), record


def joined(unfinished: dict[str, Record], record: Record) -> Record | None:
    """All of a signal's events as one record, once its last part has come. `unfinished` keeps each pod's till then."""
    if begun := unfinished.pop(record.pod, None):
        record = replace(record, events=begun.events + record.events)
    if record.more:
        unfinished[record.pod] = record
        return None
    return record


class WholeRecords:
    """Reads a partition for those who take all of a signal's events at once."""

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self._unfinished = dict[str, Record]()
        self._begun_at = dict[str, Cursor]()

    @property
    def between(self) -> Cursor:
        """The last place from which a new reader would miss no part of what is still to come."""
        return min(self._begun_at.values(), key=lambda cursor: cursor.offset, default=self.cursor)

    def advance(self, offset: int, value: bytes) -> tuple[Cursor, Record | None]:
        """Returns the record that this message completes, if any, with the cursor before its first part."""
        before = self.cursor
        self.cursor, part = advance(before, offset, value)
        if part is None:
            return before, None
        self._begun_at.setdefault(part.pod, before)
        record = joined(self._unfinished, part)
        return self._begun_at.pop(part.pod) if record else before, record


def in_parts(events: Iterable[Event], most_bytes: int) -> Iterator[tuple[Event, ...]]:
    """An event that is larger than that makes a part by itself."""
    part = list[Event]()
    size = 0
    for event in events:
        size += (own := len(encode(event)) + 1)
        if part and size > most_bytes:
            yield tuple(part)
            part = []
            size = own
        part.append(event)
    if part:
        yield tuple(part)
