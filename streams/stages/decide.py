"""The decide stage for one partition: signals in, log records out."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime

from schemas.codec import encode
from schemas.errors import PodmateError
from schemas.fields import MAX_RECORD_BYTES
from schemas.log import Cursor
from schemas.signals import Body, Signal, TimerDue
from schemas.topics import EVENTS, SIGNALS, Message, Topics
from streams.rules.decide import timer_is_due
from streams.rules.ledger import PART_BYTES, Ledger, Prepared, TooLong
from streams.rules.screens.silence import Silence
from streams.rules.state.decision import Undecidable
from streams.runtime.handlers import Handler
from streams.runtime.rejections import Rejections
from streams.runtime.snapshots import Snapshots
from streams.stages.decoding import decode_signal
from streams.stages.lanes import Lanes, Queued

log = logging.getLogger(__name__)

LIGHT_BYTES = 2**16
LIGHT_EPISODES = 1_000
"""A signal that is larger, or whose pod has more, may take long to decide. It waits in that pod's lane."""
MAX_WAITING_BYTES = 2**28


class Decider(Handler):
    """The ledger runs ahead of the log during a batch, and stands only if all its records land in place."""

    def __init__(self, topics: Topics, partition: int, ledger: Ledger, snapshots: Snapshots, max_bytes: int) -> None:
        self.topics = topics
        self.partition = partition
        self.ledger = ledger
        self.snapshots = snapshots
        self.rejections = Rejections(topics, SIGNALS, partition)
        self.timers_sent: dict[str, int] = {}
        self.silence = Silence()
        self.next_offset = 0
        self.max_bytes = max_bytes
        self._unsent: list[Message] = []
        self._lanes = Lanes()

    @classmethod
    async def resume(
        cls, snapshots: Snapshots, topics: Topics, partition: int, max_bytes: int = MAX_RECORD_BYTES
    ) -> "Decider":
        """The log is the state: fold it, and go on after the last signal that it records."""
        decider = cls(topics, partition, await snapshots.load(topics, partition), snapshots, max_bytes)
        await decider.follow_log()
        return decider

    @property
    def waiting(self) -> int | None:
        return self._lanes.earliest()

    @property
    def is_idle(self) -> bool:
        return not any(pod.easing or pod.drifting or pod.waiting or pod.screens for pod in self.ledger.pods.values())

    async def take(self, offset: int, value: bytes) -> None:
        self.next_offset = offset + 1
        try:
            signal = decode_signal(value)
            if self.topics.partition_of(signal.pod) != self.partition:
                raise Undecidable("it is in another pod's partition: key it by pod, with the murmur2 partitioner")
            self.silence.hear(signal)
            self._decide(Queued(offset, signal, len(value)))
        except Exception as error:
            await self._reject(offset, error)
        if self._unsent and self.snapshots.is_due(self.partition, self.ledger):
            await self.flush()
        while self._lanes.size > MAX_WAITING_BYTES:
            await self.step()
            await asyncio.sleep(0.01)

    async def step(self) -> None:
        """Writes one part for each lane that has one ready."""
        for (offset, signal, _), decided in self._lanes.ready(self.ledger, self.max_bytes):
            prepared: Prepared | None = None
            try:
                prepared = decided.result()
            except Exception as error:
                await self._reject(offset, error)
            if prepared:
                self._unsent.append(Message(signal.pod.encode(), self.ledger.assume_part(prepared, self.waiting)))
            if not (prepared and prepared.parts):
                self._lanes.go_on(signal.pod, not prepared or self.ledger.is_decided(signal.pod, offset))
        await self.flush()

    async def flush(self) -> None:
        records = self._unsent
        self._unsent = []
        end = self.ledger.cursor.offset
        if not records:
            return
        if await self.topics.send_all(EVENTS, self.partition, records) == [*range(end - len(records), end)]:
            self.snapshots.offer(self.partition, self.ledger)
        else:
            # Something else landed first, and readers may have dropped these records for it.
            self.ledger = await self.snapshots.load(self.topics, self.partition)
            await self.follow_log()

    async def tick(self, audit: bool) -> None:
        if audit and await self.topics.end(EVENTS, self.partition) != self.ledger.cursor.offset:
            await self.follow_log()
        now = datetime.now(UTC)
        for pod, state in self.ledger.pods.items():
            if self.timers_sent.get(pod, -1) < self.next_offset and pod not in self._lanes.by_pod:
                due: list[Body] = [TimerDue()] if timer_is_due(state, now) or pod in self.ledger.unfinished else []
                # A screen is silent only if its heartbeat is not among the signals still to be read.
                if (endings := self.silence.endings(pod, state, now)) and await self._is_caught_up():
                    due += endings
                for body in due:
                    signal = encode(Signal(pod=pod, at=now, body=body))
                    self.timers_sent[pod] = await self.topics.send(SIGNALS, self.partition, pod, signal)

    async def follow_log(self) -> None:
        end = await self.topics.end(EVENTS, self.partition)
        self._lanes = Lanes()
        async for offset, value in self.topics.read(EVENTS, self.partition, self.ledger.cursor.offset, end):
            self.ledger.fold(offset, value)
        # An erasure can leave the log empty, and ending past 0.
        self.ledger.cursor = Cursor(max(end, self.ledger.cursor.offset), self.ledger.cursor.head)
        self.next_offset = self.ledger.position + 1
        self.snapshots.offer(self.partition, self.ledger)

    def _decide(self, queued: Queued) -> None:
        offset, signal, size = queued
        if self.ledger.is_decided(pod := signal.pod, offset):
            return
        is_large = size > LIGHT_BYTES or (
            pod in self.ledger.pods and len(self.ledger.pods[pod].episodes) > LIGHT_EPISODES
        )
        if not (is_large or pod in self._lanes.by_pod or pod in self.ledger.unfinished):
            with suppress(TooLong):
                if assumed := self.ledger.assume(offset, signal, self.waiting, min(self.max_bytes, PART_BYTES)):
                    value, record = assumed
                    self.can_wait = record.is_only_a_save and (self.can_wait or not self._unsent)
                    self._unsent.append(Message(pod.encode(), value))
                return
        self._lanes.add(queued)

    async def _reject(self, offset: int, error: Exception) -> None:
        """The rules are pure, so trying again would fail again and hold up the pod."""
        if isinstance(error, PodmateError):
            await self.rejections.add(offset, str(error))
        else:
            log.error("The rules failed on partition %d, offset %d", self.partition, offset, exc_info=error)
            await self.rejections.add(offset, f"the rules failed with {type(error).__name__}")

    async def _is_caught_up(self) -> bool:
        return self.next_offset >= await self.topics.end(SIGNALS, self.partition)
