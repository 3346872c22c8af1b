"""What a stage asks of the owner of one partition, and how messages are given to it."""

import asyncio
from typing import Protocol

BATCH_MESSAGES = 200
BATCH_BYTES = 2**21


class Handler(Protocol):
    """Owns one partition. `next_offset` may move back, when the handler learns that its work did not count."""

    next_offset: int

    async def handle(self, offset: int, value: bytes) -> None: ...

    async def tick(self, audit: bool) -> None:
        """Called a few times a second. Anything that costs a request belongs under `audit`."""


class Batching:
    """A handler that awaits one write for many messages. It is flushed before each `tick`."""

    can_wait = False
    """Whether what it has taken may wait for the next tick."""

    @property
    def waiting(self) -> int | None:
        """The earliest message that it has taken and set aside. While there is one, `step` is called."""
        return None

    async def step(self) -> None:
        """Does and writes a little of what was set aside."""

    async def take(self, offset: int, value: bytes) -> None:
        raise NotImplementedError

    async def flush(self) -> None:
        raise NotImplementedError

    async def handle(self, offset: int, value: bytes) -> None:
        await self.take(offset, value)
        await self.flush()


class Feeder:
    """Gives a handler messages in batches of bounded size, or one by one if it takes no batches."""

    def __init__(self, handler: Handler) -> None:
        self.handler, self._batching = handler, handler if isinstance(handler, Batching) else None
        self._first = self._messages = self._bytes = 0

    @property
    def can_wait(self) -> bool:
        return self._batching is not None and self._batching.can_wait

    @property
    def waiting(self) -> int | None:
        return self._batching.waiting if self._batching else None

    @property
    def written(self) -> int:
        reached = self._first if self._messages else self.handler.next_offset
        return reached if self.waiting is None else min(reached, self.waiting)

    async def step(self) -> bool:
        """False if the work did not count, and the handler has moved back."""
        reached = self.handler.next_offset
        if await self.flush() and self._batching:
            await self._batching.step()
        return self.handler.next_offset >= reached

    async def give(self, offset: int, value: bytes) -> None:
        if self._batching is None:
            await self.handler.handle(offset, value)
            return
        self._first = self._first if self._messages else offset
        self._messages, self._bytes = self._messages + 1, self._bytes + len(value)
        await self._batching.take(offset, value)
        if self._messages >= BATCH_MESSAGES or self._bytes >= BATCH_BYTES:
            await self.flush()
            # A batch with nothing to write awaits nothing, and a rebalance must get its turn.
            await asyncio.sleep(0)

    async def flush(self) -> bool:
        """False if the work did not count, and the handler has moved back."""
        reached = self.handler.next_offset
        if self._batching and self._messages:
            await self._batching.flush()
            self._messages = self._bytes = 0
        return self.handler.next_offset >= reached
