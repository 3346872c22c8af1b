"""Reads the log only in the partitions of the pods that this gateway is serving.

The log can be read only from a known head, and the projections' is the latest. So whatever comes before the place where
a partition is taken up is already in MongoDB.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from podmate.server.backend import Backend
from projections.mongo.store import load_cursors
from schemas.events import Record
from schemas.log import Cursor, advance
from schemas.topics import EVENTS
from streams.kafka.client import KafkaUnavailable

LINGER_SECONDS = 30
"""After the last request or stream of any of its pods."""
CATCH_UP_SECONDS = 2
RETRY_SECONDS = 0.5
FETCH_SECONDS = 5
"""How long Kafka may hold a fetch for which it has nothing. It answers as soon as it has."""


@dataclass(eq=False)
class Followed:
    """One spell of reading a partition, from `start`. Records from `end` on were written after it began."""

    start: int
    cursor: Cursor
    end: int | None = None
    since: float = field(default_factory=time.monotonic)
    used_at: float = field(default_factory=time.monotonic)
    caught_up: asyncio.Event = field(default_factory=asyncio.Event)


class LogReader:
    """`on_record` gets each record with its offset, and whether it is new."""

    def __init__(self, backend: Backend, on_record: Callable[[int, Record, bool], None]) -> None:
        self.followed: dict[int, Followed] = {}
        self._backend = backend
        self._on_record = on_record
        self._streams = Counter[int]()
        self._changed = asyncio.Event()

    async def serve(self, pod: str) -> Followed:
        """From now on, none of the pod's records is missed. It needs MongoDB, and does not wait for Kafka."""
        partition = self._backend.kafka.partition_of(pod)
        if partition not in self.followed:
            cursor = (await load_cursors(self._backend.db))[partition]
            if partition not in self.followed:
                self.followed[partition] = Followed(cursor.offset, cursor)
                self._changed.set()
        followed = self.followed[partition]
        followed.used_at = time.monotonic()
        return followed

    async def catch_up(self, pod: str) -> None:
        """Waits a little for what the log had when it was taken up."""
        followed = await self.serve(pod)
        if not followed.caught_up.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(followed.caught_up.wait(), followed.since + CATCH_UP_SECONDS - time.monotonic())

    @contextmanager
    def streaming(self, pod: str) -> Iterator[None]:
        """Keeps a pod that is being served so."""
        partition = self._backend.kafka.partition_of(pod)
        self._streams[partition] += 1
        try:
            yield
        finally:
            self._streams[partition] -= 1
            if partition in self.followed:
                self.followed[partition].used_at = time.monotonic()

    async def run(self) -> None:
        """Each change starts a new consumer, since a fetch that is waiting would hold up a new partition's first."""
        while True:
            self._changed.clear()
            reading = asyncio.create_task(self._read(self.followed.copy()))
            changing = asyncio.create_task(self._until_changed())
            try:
                await asyncio.wait([reading, changing], return_when=asyncio.FIRST_COMPLETED)
            finally:
                reading.cancel()
                changing.cancel()
                await asyncio.wait([reading], timeout=RETRY_SECONDS)
            if reading.done() and not reading.cancelled():
                try:
                    reading.result()
                except (KafkaError, KafkaUnavailable):
                    await asyncio.sleep(RETRY_SECONDS)

    async def _until_changed(self) -> None:
        while not self._changed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), LINGER_SECONDS / 3)
            for partition, followed in [*self.followed.items()]:
                if not self._streams[partition] and time.monotonic() - followed.used_at > LINGER_SECONDS:
                    del self.followed[partition]
                    self._changed.set()

    async def _read(self, partitions: dict[int, Followed]) -> None:
        if not partitions:
            await asyncio.Event().wait()
        kafka = self._backend.kafka
        new = {partition: followed for partition, followed in partitions.items() if followed.end is None}
        ends = await asyncio.gather(*(kafka.end(EVENTS, partition) for partition in new))
        for followed, end in zip(new.values(), ends, strict=True):
            followed.end = end
            _note_progress(followed)
        consumer = kafka.consumer(fetch_max_wait_ms=1000 * FETCH_SECONDS)
        try:
            await consumer.start()
            consumer.assign([TopicPartition(EVENTS, partition) for partition in partitions])
            for partition, followed in partitions.items():
                consumer.seek(TopicPartition(EVENTS, partition), followed.cursor.offset)
            async for message in consumer:
                followed = partitions[message.partition]
                followed.cursor, record = advance(followed.cursor, message.offset, message.value or b"")
                if record:
                    self._on_record(message.offset, record, message.offset >= (followed.end or 0))
                _note_progress(followed)
        finally:
            await consumer.stop()


def _note_progress(followed: Followed) -> None:
    if followed.cursor.offset >= (followed.end or 0):
        followed.caught_up.set()
