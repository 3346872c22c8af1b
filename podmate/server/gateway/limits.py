"""How much one caller may ask. The limits are far above real use, and are each gateway's own."""

import math
import os
import time
from collections import Counter
from collections.abc import AsyncIterator

from starlette.exceptions import HTTPException

from schemas import environment
from schemas.errors import PodmateError

BURST_SECONDS = 10
MAX_STREAMS = 200
REMEMBERED = 10_000


class RateLimit:
    """Lets each caller send a burst, and then so many a second."""

    def __init__(self, a_second: float, burst: float, what: str) -> None:
        self._a_second = a_second
        self._burst = burst
        self._what = what
        self._busy_until: dict[str, float] = {}

    def count(self, caller: str) -> None:
        now = time.monotonic()
        if len(self._busy_until) > REMEMBERED:
            self._busy_until = {one: until for one, until in self._busy_until.items() if until > now}
        until = max(self._busy_until.get(caller, 0), now) + 1 / self._a_second
        if (wait := until - now - self._burst / self._a_second) > 1e-6:
            message = f"Too many {self._what}: the limit is {self._a_second:g} a second."
            raise HTTPException(429, message, {"Retry-After": str(math.ceil(wait))})
        self._busy_until[caller] = until


class Limits:
    def __init__(self) -> None:
        given = environment.RATE_LIMIT.read(os.environ)
        if not (given.isascii() and given.isdecimal() and int(given)):
            raise PodmateError("PODMATE_RATE_LIMIT must be a whole number of requests a second, from 1 up.")
        self.requests = RateLimit(int(given), int(given) * BURST_SECONDS, "requests")
        self.frames = RateLimit(2, 10, "frames")
        self.diffs = RateLimit(1, 30, "requests for a change")
        self._streams = Counter[str]()

    def stream(self, device: str, events: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        if self._streams[device] >= MAX_STREAMS:
            raise HTTPException(
                429, f"Too many open streams: the limit is {MAX_STREAMS} a device.", {"Retry-After": "10"}
            )
        return self._counted(device, events)

    async def _counted(self, device: str, events: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        self._streams[device] += 1
        try:
            async for event in events:
                yield event
        finally:
            self._streams -= Counter([device])
