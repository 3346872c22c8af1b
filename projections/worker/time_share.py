"""Holds a kind of work to a share of the time. Whoever has been idle may go ahead at once, for a while."""

import time


class TimeShare:
    def __init__(self, share: float, burst_seconds: float) -> None:
        self._share = share
        self._ahead = burst_seconds / share
        self._paid_until = 0.0

    def spend(self, since: float) -> None:
        """For work that began at that `time.monotonic()` and has just ended."""
        self._paid_until = max(self._paid_until, since) + (time.monotonic() - since) / self._share

    def wait(self) -> float:
        """The seconds until there is something to spend again."""
        return max(self._paid_until - self._ahead - time.monotonic(), 0)
