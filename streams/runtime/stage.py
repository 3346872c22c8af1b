"""Hands each partition's messages to its handler, in order and exactly from the handler's own position.

Faust shares out the partitions and delivers messages, but its committed offset is not trusted: it falls behind on a
rebalance, and runs ahead when a paused worker commits work that the log dropped. What Faust delivers again is skipped,
and what it leaves out is read directly.

Work gives way to a rebalance. Faust waits for the messages in hand before it rejoins, so a worker that went on through
a backlog would be put out of the group, and then race the new owner for every record.

A busy stage holds back what no one is waiting for, and writes it with the next tick, for all partitions in one request.
That spares the broker, and every reader after it, a wake-up for each record.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress

from schemas.topics import Topics
from streams.runtime.handlers import Feeder, Handler

TICK_SECONDS = 0.5
TICKS_PER_AUDIT = 10
REST_SECONDS = 2.5
QUIET_SECONDS = 10
"""With no message for so long, an idle stage rests between its ticks."""
STOP_SECONDS = 3
STEP_SECONDS = 0.005
REST_PER_STEP = 2
"""Every reader of the log has to keep up with what was set aside, and with other pods too."""
QUIET_FETCHES = 4
"""In one tick. With more, the stage is busy."""


class Stage:
    def __init__(self, topics: Topics, source: str, resume: Callable[[Topics, int], Awaitable[Handler]]) -> None:
        self.topics = topics
        self.source = source
        self.resume = resume
        self.handlers: dict[int, Handler] = {}
        self.locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.owns: Callable[[int], bool] = lambda partition: True
        self.cut_short: set[int] = set()
        self._flowing: set[int] = set()
        self._feeds: dict[int, Feeder] = {}
        self._fetches = 0
        self._set_aside = asyncio.Event()
        self._roused = asyncio.Event()
        self._roused_at = time.monotonic()

    async def deliver_fetch(self, partition: int, messages: Sequence[tuple[int, bytes]]) -> None:
        self.rouse()
        self._flowing.add(partition)
        self._fetches += 1
        await self._deliver(partition, messages, is_busy=self._fetches > QUIET_FETCHES)

    async def tick(self, partition: int, audit: bool) -> None:
        async with self._alone_on(partition):
            is_behind = partition not in self.handlers or partition in self.cut_short
            self.cut_short.discard(partition)
            self._fetches = 0
            feed = await self._feed(partition)
            is_behind |= not await feed.flush()
            await feed.handler.tick(audit or is_behind)
            # While Faust is delivering, whatever lies beyond the handler's position is on its way.
            if is_behind or (audit and partition not in self._flowing):
                await self._catch_up(feed, partition, await self.topics.end(self.source, partition))
            if audit:
                self._flowing.discard(partition)

    async def work_for(self, seconds: float) -> None:
        """Between ticks: steps through what the handlers have set aside."""
        deadline = time.monotonic() + seconds
        while (left := deadline - (started := time.monotonic())) > 0:
            self._set_aside.clear()
            busy = [one for one in self.positions() if self.handlers[one].waiting is not None and self.owns(one)]
            for partition in busy:
                async with self._alone_on(partition):
                    if partition in self.handlers and not await self._feeds[partition].step():
                        self.cut_short.add(partition)
            if busy:
                await asyncio.sleep(min(max(STEP_SECONDS, REST_PER_STEP * (time.monotonic() - started)), left))
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._set_aside.wait(), left)

    def rouse(self) -> None:
        self._roused_at = time.monotonic()
        self._roused.set()

    async def rest(self) -> None:
        """Returns at once, unless nothing has happened for a while and nothing is about to."""
        is_quiet = time.monotonic() - self._roused_at > QUIET_SECONDS and not self.cut_short
        if is_quiet and all(handler.is_idle and handler.waiting is None for handler in self.handlers.values()):
            self._roused.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(REST_SECONDS):
                    await self._roused.wait()

    def positions(self) -> dict[int, int]:
        """Up to which each partition's work is written."""
        return {partition: self._feeds[partition].written for partition in self.handlers.keys() & self._feeds.keys()}

    @asynccontextmanager
    async def _alone_on(self, partition: int) -> AsyncIterator[None]:
        """A failure ends the process, but not before others have had a turn: they must start from what is written."""
        async with self.locks[partition]:
            try:
                yield
            except BaseException:
                self.handlers.pop(partition, None)
                raise

    async def _feed(self, partition: int) -> Feeder:
        if partition not in self.handlers:
            self.handlers[partition] = await self.resume(self.topics, partition)
        if partition not in self._feeds or self._feeds[partition].handler is not self.handlers[partition]:
            self._feeds[partition] = Feeder(self.handlers[partition])
        return self._feeds[partition]

    async def _deliver(self, partition: int, messages: Sequence[tuple[int, bytes]], is_busy: bool) -> None:
        async with self._alone_on(partition):
            feed = await self._feed(partition)
            for offset, value in messages:
                if offset > feed.handler.next_offset or not self.owns(partition):
                    break
                if offset == feed.handler.next_offset:
                    await feed.give(offset, value)
            if not (is_busy and feed.handler.can_wait):
                await feed.flush()
            await self._catch_up(feed, partition, messages[-1][0] + 1)
            if feed.handler.waiting is not None:
                self._set_aside.set()

    async def _catch_up(self, feed: Feeder, partition: int, stop: int) -> None:
        handler = feed.handler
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
