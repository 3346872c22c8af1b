"""The one way to read the log.

A paused or outdated worker can append to a partition that it no longer owns, and a failed send can leave a hole.
So each record names the hash of the one before it, and every reader accepts only the record that extends its head.
Whatever else lands in the topic is dropped by all readers alike.
"""

from hashlib import blake2b

from msgspec import Struct

from schemas.codec import convert, parse
from schemas.errors import PodmateError, Undecodable
from schemas.events import Record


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
