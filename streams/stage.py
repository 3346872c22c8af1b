"""Hands each partition's messages to its handler, in order and exactly from the handler's own position.

Faust shares out the partitions and delivers messages, but its committed offset is not trusted: it falls behind on a
rebalance, and runs ahead when a paused worker commits work that the log dropped. What Faust delivers again is skipped,
and what it leaves out is read directly.

Work gives way to a rebalance. Faust waits for the messages in hand before it rejoins, so a worker that went on through
a backlog would be put out of the group, and then race the new owner for every record.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any, Protocol

from schemas.topics import Topics

TICK_SECONDS = 0.5
TICKS_PER_AUDIT = 10
STOP_SECONDS = 3
BATCH_MESSAGES = 200
BATCH_BYTES = 2**21


class Handler(Protocol):
    """Owns one partition. `next_offset` may move back, when the handler learns that its work did not count."""

    next_offset: int

    async def handle(self, offset: int, value: bytes) -> None: ...

    async def tick(self, audit: bool) -> None:
        """Called a few times a second. Anything that costs a request belongs under `audit`."""


class Batching:
    """A handler that awaits one write for many messages. Every run of `take` ends in `flush`, before anything else."""

    async def take(self, offset: int, value: bytes) -> None:
        raise NotImplementedError

    async def flush(self) -> None:
        raise NotImplementedError

    async def handle(self, offset: int, value: bytes) -> None:
        await self.take(offset, value)
        await self.flush()


class Stage:
    def __init__(self, topics: Topics, source: str, resume: Callable[[Topics, int], Awaitable[Handler]]) -> None:
        self.topics, self.source, self.resume = topics, source, resume
        self.handlers: dict[int, Handler] = {}
        self.locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.owns: Callable[[int], bool] = lambda partition: True
        self.cut_short: set[int] = set()
        self._flowing: set[int] = set()

    async def deliver(self, partition: int, offset: int, value: bytes) -> None:
        await self._deliver(partition, [(offset, value)])

    async def deliver_fetch(self, partition: int, messages: Sequence[tuple[int, bytes]]) -> None:
        self._flowing.add(partition)
        await self._deliver(partition, messages)

    async def tick(self, partition: int, audit: bool) -> None:
        async with self.locks[partition]:
            is_behind = partition not in self.handlers or partition in self.cut_short
            self.cut_short.discard(partition)
            handler = await self._handler(partition)
            await handler.tick(audit or is_behind)
            # While Faust is delivering, whatever lies beyond the handler's position is on its way.
            if is_behind or (audit and partition not in self._flowing):
                await self._catch_up(handler, partition, await self.topics.end(self.source, partition))
            if audit:
                self._flowing.discard(partition)

    def positions(self) -> dict[int, int]:
        return {partition: handler.next_offset for partition, handler in self.handlers.items()}

    async def _handler(self, partition: int) -> Handler:
        if partition not in self.handlers:
            self.handlers[partition] = await self.resume(self.topics, partition)
        return self.handlers[partition]

    async def _deliver(self, partition: int, messages: Sequence[tuple[int, bytes]]) -> None:
        async with self.locks[partition]:
            handler = await self._handler(partition)
            feed = _Feed(handler)
            for offset, value in messages:
                if offset > handler.next_offset or not self.owns(partition):
                    break
                if offset == handler.next_offset:
                    await feed.give(offset, value)
            await feed.flush()
            await self._catch_up(handler, partition, messages[-1][0] + 1)

    async def _catch_up(self, handler: Handler, partition: int, stop: int) -> None:
        feed = _Feed(handler)
        while handler.next_offset < stop:
            if not self.owns(partition):
                self.cut_short.add(partition)
                return
            async with aclosing(self.topics.read(self.source, partition, handler.next_offset, stop)) as messages:
                async for offset, value in messages:
                    if offset >= handler.next_offset:
                        await feed.give(offset, value)
                    if handler.next_offset <= offset or not self.owns(partition):
                        break
                else:
                    handler.next_offset = max(handler.next_offset, stop)
            await feed.flush()


class _Feed:
    """Gives a handler messages in batches of bounded size, or one by one if it takes no batches."""

    def __init__(self, handler: Handler) -> None:
        self._handler, self._messages, self._bytes = handler, 0, 0

    async def give(self, offset: int, value: bytes) -> None:
        if not isinstance(self._handler, Batching):
            await self._handler.handle(offset, value)
            return
        await self._handler.take(offset, value)
        self._messages, self._bytes = self._messages + 1, self._bytes + len(value)
        if self._messages >= BATCH_MESSAGES or self._bytes >= BATCH_BYTES:
            await self.flush()
            # A batch with nothing to write awaits nothing, and a rebalance must get its turn.
            await asyncio.sleep(0)

    async def flush(self) -> None:
        if self._messages and isinstance(self._handler, Batching):
            self._messages = self._bytes = 0
            await self._handler.flush()


async def run_agent(
    name: str,
    brokers: str,
    folder: Path,
    stage: Stage,
    on_ready: Callable[[], None],
    security: Mapping[str, Any] | None = None,
) -> None:
    """Runs the stage as its own Faust app, until cancelled. Raises on any failure, so that the process exits.

    `security` holds aiokafka's options for TLS and SASL.
    """
    from streams import faust_app

    await faust_app.run(faust_app.app_for(name, brokers, folder, security or {}), name, stage, on_ready)
