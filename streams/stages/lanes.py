"""Where a busy pod's signals wait, so that they hold up no other pod.

A pod has a lane for as long as any of its signals wait. They are decided one at a time in a thread, which the lanes
take in turn. A newer report of a workspace replaces one that is still waiting, since each holds the whole state.
"""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from schemas.signals import Reported, Signal
from streams.rules.ledger import Ledger, Prepared

_thread = ThreadPoolExecutor(1, "lanes")


class Queued(NamedTuple):
    offset: int
    signal: Signal
    size: int


@dataclass
class Lane:
    """The first of `signals` is the one in hand."""

    signals: list[Queued] = field(default_factory=list)
    deciding: asyncio.Future[Prepared | None] | None = None

    def add(self, queued: Queued) -> None:
        if isinstance(new := queued.signal.body, Reported):
            self.signals[1:] = [one for one in self.signals[1:] if not _replaces(new, one.signal)]
        self.signals.append(queued)


class Lanes:
    def __init__(self) -> None:
        self.by_pod: dict[str, Lane] = {}

    @property
    def size(self) -> int:
        return sum(queued.size for lane in self.by_pod.values() for queued in lane.signals)

    def earliest(self) -> int | None:
        return min((lane.signals[0].offset for lane in self.by_pod.values()), default=None)

    def add(self, queued: Queued) -> None:
        self.by_pod.setdefault(queued.signal.pod, Lane()).add(queued)

    def ready(self, ledger: Ledger, max_bytes: int) -> Iterator[tuple[Queued, asyncio.Future[Prepared | None]]]:
        """Each signal in hand that has been decided. The others are started."""
        for lane in [*self.by_pod.values()]:
            offset, signal, _ = lane.signals[0]
            if lane.deciding is None:
                lane.deciding = asyncio.wrap_future(_thread.submit(ledger.prepare, offset, signal, max_bytes))
            elif lane.deciding.done():
                yield lane.signals[0], lane.deciding

    def go_on(self, pod: str, is_done: bool) -> None:
        """To the pod's next signal, or to this one again."""
        lane = self.by_pod[pod]
        lane.deciding = None
        del lane.signals[:is_done]
        if not lane.signals:
            del self.by_pod[pod]


def _replaces(new: Reported, signal: Signal) -> bool:
    old = signal.body
    if not isinstance(old, Reported) or old.report.seq > new.report.seq:
        return False
    return (old.member, old.device, old.report.workspace) == (new.member, new.device, new.report.workspace)
