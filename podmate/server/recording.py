"""A recording: one pod's events as JSON Lines, between a header and a line that counts them."""

import gzip
import io
import json
import zlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from schemas.codec import convert, encode, parse
from schemas.errors import PodmateError, Undecodable
from schemas.events import Event, PodCreated, Record
from schemas.fields import MAX_RECORD_BYTES, Moment, PodId
from schemas.log import Cursor, advance, in_parts, joined
from schemas.topics import EVENTS, Topics

MAX_LINE = 6 * MAX_RECORD_BYTES
"""`podmate export` writes a control character as an escape, which takes six."""


class Header(Struct, frozen=True):
    format: Literal["podmate-recording"]
    pod: PodId
    v: int = 1


class Line(Struct, frozen=True):
    at: Moment
    events: tuple[Event, ...]


class Footer(Struct, frozen=True):
    records: int


async def export(topics: Topics, pod: str) -> AsyncIterator[bytes]:
    cursor = Cursor()
    count = 0
    unfinished = dict[str, Record]()
    async for offset, value in topics.read(EVENTS, topics.partition_of(pod), 0):
        cursor, record = advance(cursor, offset, value)
        if record and record.pod == pod and (record := joined(unfinished, record)):
            if not count:
                yield encode(Header("podmate-recording", pod))
            # Each line has to fit in one signal when it is replayed.
            for events in in_parts(record.events, MAX_RECORD_BYTES // 2):
                yield encode(Line(record.at, events))
                count += 1
    if not count:
        raise PodmateError(f"There is no pod called {pod}: check the name, or create it with `podmate invite`.")
    yield encode(Footer(count))


class Recording:
    """Checked from end to end when opened, so that a damaged one changes nothing. Entries are not held in memory."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        self.pod = ""
        self.records = sum(1 for _ in self.entries())

    def entries(self) -> Iterator[Line]:
        number = 0
        count = 0
        stage = "header"
        try:
            for number, line in enumerate(self._lines(), 1):  # noqa: B007 (the number is for errors)
                if not line.strip():
                    continue
                fields = parse(line)
                if stage == "done":
                    raise Undecodable("it goes on after its closing line")
                if stage == "header":
                    self.pod = convert(fields, Header).pod
                    stage = "entries"
                elif isinstance(fields, dict) and "records" in fields:
                    if (expected := convert(fields, Footer).records) != count or not count:
                        raise Undecodable(f"it should hold {expected} records, but holds {count}")
                    stage = "done"
                else:
                    entry = convert(fields, Line)
                    count = count + 1
                    if count == 1 and not (entry.events and isinstance(entry.events[0], PodCreated)):
                        raise Undecodable("it does not start with the creation of its pod")
                    yield entry
            if stage != "done":
                raise Undecodable("it was cut off before its closing line" if number else "it is empty")
        except (Undecodable, UnicodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise PodmateError(
                f"{self.name} is not a whole recording at line {max(number, 1)} ({error}): export it again."
            ) from None

    def _lines(self) -> Iterator[str]:
        with self.path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            with io.TextIOWrapper(file, json.detect_encoding(file.peek(4))) as text:
                while line := text.readline(MAX_LINE):
                    yield line
