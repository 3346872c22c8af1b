"""What a stage asks of the owner of one partition, and how messages are given to it."""

import asyncio
from abc import ABC, abstractmethod

BATCH_MESSAGES = 200
BATCH_BYTES = 2**21


class Handler(ABC):
    """Owns one partition. No two of its methods run at once, and an exception from any of them ends the process.

    `next_offset` may move back, when the handler learns that its work did not count.
    """

    next_offset: int

    can_wait = False
    """Whether what it has taken may wait for the next tick."""

    @abstractmethod
    async def take(self, offset: int, value: bytes) -> None:
        """Gets each message in order. It may put off its writes until `flush`."""

    async def flush(self) -> None:
        """Returns once Kafka has all that `take` put off. Called after each batch, and before each `tick`."""
        return

    async def tick(self, audit: bool) -> None:
        """Called a few times a second. Anything that costs a request belongs under `audit`."""
        return

    @property
    def is_idle(self) -> bool:
        """Whether its next tick can be a few seconds late, unless a message comes."""
        return True

    @property
    def waiting(self) -> int | None:
        """The earliest message that it has taken and set aside. While there is one, `step` is called."""
        return None

    async def step(self) -> None:
        """Does and writes a little of what was set aside."""
        return


class Feeder:
    """Gives a handler messages in batches of bounded size."""

    def __init__(self, handler: Handler) -> None:
        self.handler = handler
        self._first = self._messages = self._bytes = 0

    @property
    def written(self) -> int:
        reached = self._first if self._messages else self.handler.next_offset
        return reached if self.handler.waiting is None else min(reached, self.handler.waiting)

    async def step(self) -> bool:
        """False if the work did not count, and the handler has moved back."""
        reached = self.handler.next_offset
        if await self.flush():
            await self.handler.step()
        return self.handler.next_offset >= reached

    async def give(self, offset: int, value: bytes) -> None:
        self._first = self._first if self._messages else offset
        self._messages += 1
        self._bytes += len(value)
        await self.handler.take(offset, value)
        if self._messages >= BATCH_MESSAGES or self._bytes >= BATCH_BYTES:
            await self.flush()
            # A batch with nothing to write awaits nothing, and a rebalance must get its turn.
            await asyncio.sleep(0)

    async def flush(self) -> bool:
        """False if the work did not count, and the handler has moved back."""
        reached = self.handler.next_offset
        if self._messages:
            await self.handler.flush()
            self._messages = self._bytes = 0
        return self.handler.next_offset >= reached
