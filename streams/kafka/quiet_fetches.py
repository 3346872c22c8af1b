"""Lets a consumer that has long had nothing to read ask less often. Kafka still answers as soon as it has a record.

A longer `fetch_max_wait_ms` would do harm. Whatever else the consumer asks waits behind a fetch on the same connection,
and so does a partition that the fetch left out, or that has been moved by a seek or a rebalance. So only a fetch that
repeats the earlier ones is held for long, on a connection of its own, and it is given up when the position changes.

This reaches into aiokafka, whose version is pinned.
"""

import asyncio
import time
from typing import Any

from aiokafka.protocol.fetch import FetchRequest

HOLD_SECONDS = 7
"""Within every client's request timeout."""
QUIET_SECONDS = 8
"""Longer than a hold, so one that was given up has ended before the next begins."""

_OWN_CONNECTION = "quiet"


class _InFlight(set[int]):
    """The brokers that have a request. Woken just as one ends, the fetcher misses that, and would await its timer."""

    def __init__(self, fetcher: Any) -> None:
        super().__init__(fetcher._in_flight)
        self._fetcher = fetcher

    def discard(self, node: object) -> None:
        super().discard(node)
        self._fetcher._notify(self._fetcher._wait_consume_future)


class _QuietFetches:
    def __init__(self, fetcher: Any) -> None:
        self._fetcher = fetcher
        self._send = fetcher._client.send
        self._seek_to = fetcher.seek_to
        self._asked = set[object]()
        self._asked_since = time.monotonic()
        self._held: asyncio.Task[Any] | None = None

    async def send(self, node: int, request: Any, **options: object) -> Any:
        if not (isinstance(request, FetchRequest) and self._is_quiet(request)):
            return await self._send(node, request, **options)
        request._max_wait_ms = 1000 * HOLD_SECONDS
        self._held = asyncio.current_task()
        try:
            return await self._send(node, request, group=_OWN_CONNECTION)
        except asyncio.CancelledError:
            self._asked_since = time.monotonic()
            raise
        finally:
            self._held = None

    def seek_to(self, where: object, offset: int) -> None:
        self._seek_to(where, offset)
        if self._held:
            self._held.cancel()

    def _is_quiet(self, request: Any) -> bool:
        asked: set[object] = {(topic, *place) for topic, places in request.topics for place in places}
        # A partition is left out while its records wait to be taken.
        if asked != self._asked or self._fetcher._records:
            self._asked = asked
            self._asked_since = time.monotonic()
        return time.monotonic() - self._asked_since > QUIET_SECONDS


def hold_quiet_fetches(consumer: Any) -> None:
    """For a started consumer of a lone broker. Among several, a partition could move to one that is holding a fetch."""
    fetcher = consumer._fetcher
    quiet = _QuietFetches(fetcher)
    consumer._client.send = quiet.send
    fetcher.seek_to = quiet.seek_to
    fetcher._in_flight = _InFlight(fetcher)
    # An answer, a seek or a rebalance wakes the fetcher, so with no new leader to notice its timer is only a fallback.
    fetcher._fetcher_timeout = HOLD_SECONDS / 4
