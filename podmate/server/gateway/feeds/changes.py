"""How far the log has got for each pod, so that a stream asks Mongo only when there is something to find."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from schemas.events import InterventionRaised, InterventionRevised, MuteEnded, Record, UpdateSent

_BRING_OUT_CARDS = (InterventionRaised, InterventionRevised, MuteEnded, UpdateSent)


class Changes:
    """The offsets of each pod's last record, the last that was more than a save, and the last to bring out a card."""

    def __init__(self) -> None:
        self.latest = dict[str, int]()
        self.news = dict[str, int]()
        self.cards = dict[str, int]()
        self._moved: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._closed = False

    def note(self, offset: int, record: Record) -> None:
        self.latest[record.pod] = offset
        if not record.is_only_a_save:
            self.news[record.pod] = offset
        if any(isinstance(event, _BRING_OUT_CARDS) for event in record.events):
            self.cards[record.pod] = offset
        self.wake(record.pod)

    def wake(self, pod: str) -> None:
        if moved := self._moved.pop(pod, None):
            moved.set()

    def close(self) -> None:
        self._closed = True
        for moved in self._moved.values():
            moved.set()

    async def beyond(self, pod: str, offset: int, seconds: float) -> None:
        """Returns once the pod has a later record, or after this long: a rebuild changes Mongo and not the log."""
        if self.latest.get(pod, -1) <= offset and not self._closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._moved[pod].wait()
