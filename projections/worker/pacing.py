"""When a worker draws.

With time to spare, it draws every change at once. When busy, it lets each pod's changes gather until they are due, and
draws them once. Even then it leaves half its time for folding, so under more load the graphs fall behind first.
"""

import asyncio
import time
from collections.abc import Collection

from projections.mongo.store import Database
from projections.worker.partition import Partition, move_on
from projections.worker.time_share import TimeShare

AT_ONCE = 6
"""Pods. A drawing mostly waits for Mongo."""
TURN_SECONDS = 0.1
BACKLOG_FIRST_SECONDS = 5.0


class Pacing:
    def __init__(self) -> None:
        self._early = TimeShare(0.03, 2)
        self._on_time = TimeShare(0.5, 3)

    def wait(self, places: Collection[Partition]) -> float:
        """The seconds until it would draw again. Some pod must be undrawn."""
        due = min(one.due for place in places for one in place.undrawn.values())
        return min(self._early.wait(), max(due - time.monotonic(), self._on_time.wait()))

    async def draw(self, db: Database, places: Collection[Partition], until: float) -> None:
        """One turn, after which the records that have come meanwhile go first. They are in no hurry `until` then."""
        began = time.monotonic()
        share = self._on_time if self._early.wait() else self._early
        if share.wait():
            return
        waiting = [
            (one.due, pod, place)
            for place in places
            for pod, one in place.undrawn.items()
            if pod not in place.backlog or began >= one.due + BACKLOG_FIRST_SECONDS
        ]
        waiting.sort(key=lambda one: one[:2])
        ready = [(place, pod) for due, pod, place in waiting if due <= began or share is self._early]
        if not ready:
            return
        # One request serves them all, so those that are not yet due go too.
        if any(place.is_steady(pod) for place, pod in ready):
            await move_on(db, [(place, pod) for _, pod, place in waiting if place.is_steady(pod)])
        left = [(place, pod) for place, pod in ready if pod in place.undrawn]
        for start in range(0, len(left), AT_ONCE):
            await asyncio.gather(*(place.draw(db, pod) for place, pod in left[start : start + AT_ONCE]))
            if time.monotonic() > max(until, began + TURN_SECONDS):
                break
        share.spend(began)
