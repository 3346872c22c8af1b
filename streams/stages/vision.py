"""The vision stage: frames in, observations out.

Reading a frame is slow, so it happens beside the stream: each screen has one place in a queue, and a newer frame
replaces the one that waits there. Frames are worth nothing once they are old, so a new worker starts from the present.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from schemas.codec import decode, encode
from schemas.domain.screens import HEARTBEAT_SECONDS, SILENCE_SECONDS, Frame, Observation, without_topic
from schemas.errors import PodmateError
from schemas.signals import Observed, Signal
from schemas.topics import FRAMES, SIGNALS, Topics
from streams.runtime.handlers import Handler
from streams.runtime.rejections import Rejections
from streams.vision.changes import ChangeGate
from streams.vision.pictures import open_picture
from streams.vision.reading import Reader

log = logging.getLogger(__name__)

LOOK_BACK = 20
"""The frames before its start that a new worker still looks at, so that a share which began just then is not missed."""


@dataclass(eq=False)
class Share:
    """One screen, for as long as it is shared. `frame` is its latest."""

    frame: Frame
    gate: ChangeGate = field(default_factory=ChangeGate)
    observation: Observation | None = None
    told_at: datetime | None = None
    ended: bool = False


class ReadingQueue:
    """The process's one reader, which takes the screens that wait for it in turn.

    `seal` takes a pod's research to the match stage, since the signal goes without its topic.
    """

    def __init__(self, topics: Topics, reader: Reader, seal: Callable[[str, Observed], Awaitable[None]]) -> None:
        self.topics = topics
        self.reader = reader
        self.seal = seal
        self.waiting: dict[Share, None] = {}
        self._reading: asyncio.Task[None] | None = None

    def ask(self, share: Share) -> None:
        self.waiting[share] = None
        self.check()

    def check(self) -> None:
        """Raises whatever stopped the reading, and starts it if there is something to read."""
        if self._reading and self._reading.done():
            self._reading.result()
            self._reading = None
        if self.waiting and self._reading is None:
            self._reading = asyncio.create_task(self._read_all())

    async def tell(self, share: Share) -> None:
        frame = share.frame
        share.told_at = datetime.now(UTC)
        if not share.ended and share.observation and share.observation.mode == "research":
            await self.seal(frame.pod, Observed(frame.member, frame.device, share.observation))
        # Read again, since the share may have moved on while that was sealed.
        seen = None if share.ended else share.observation
        body = Observed(frame.member, frame.device, seen and without_topic(seen))
        signal = encode(Signal(pod=frame.pod, at=share.told_at, body=body))
        await self.topics.send(SIGNALS, self.topics.partition_of(frame.pod), frame.pod, signal)

    async def _read_all(self) -> None:
        while self.waiting:
            del self.waiting[share := next(iter(self.waiting))]
            if not share.ended and (jpeg := share.frame.jpeg):
                observation = await asyncio.to_thread(self._read, jpeg)
                if not share.ended and observation != share.observation:
                    share.observation = observation
                    await self.tell(share)

    def _read(self, jpeg: bytes) -> Observation:
        try:
            return self.reader.read(open_picture(jpeg)).observation
        except Exception as error:
            # One frame must not stop every screen. The message could quote what was on it, so that is left out.
            log.warning(
                "A frame could not be read: %s", error if isinstance(error, PodmateError) else type(error).__name__
            )
            return Observation("other")


class Watcher(Handler):
    """The screens of one partition."""

    def __init__(self, eyes: ReadingQueue, topics: Topics, partition: int, start: int) -> None:
        self.eyes = eyes
        self.next_offset = start
        self.rejections = Rejections(topics, FRAMES, partition)
        self.shares: dict[tuple[str, str, str], Share] = {}

    @classmethod
    async def resume(cls, eyes: ReadingQueue, topics: Topics, partition: int) -> "Watcher":
        return cls(eyes, topics, partition, max(await topics.end(FRAMES, partition) - LOOK_BACK, 0))

    @property
    def is_idle(self) -> bool:
        return not self.shares

    async def take(self, offset: int, value: bytes) -> None:
        self.next_offset = offset + 1
        try:
            frame = decode(value, Frame)
            if _age(frame.at) > SILENCE_SECONDS:
                return
            share = self.shares.get(key := (frame.pod, frame.member, frame.device)) or Share(frame)
            changed = frame.jpeg is not None and await asyncio.to_thread(_has_changed, share.gate, frame.jpeg, frame.at)
        except PodmateError as error:
            await self.rejections.add(offset, str(error))
            return
        self.shares[key] = share
        share.frame = frame
        if frame.jpeg is None:
            self.shares.pop(key).ended = True
            await self.eyes.tell(share)
        elif changed:
            self.eyes.ask(share)
        if share.observation and share.told_at and _age(share.told_at) >= HEARTBEAT_SECONDS:
            await self.eyes.tell(share)

    async def tick(self, audit: bool) -> None:
        """The decide stage ends a silent screen's observation. Here it is only forgotten."""
        self.eyes.check()
        for key, share in list(self.shares.items()):
            if _age(share.frame.at) > SILENCE_SECONDS:
                self.shares.pop(key).ended = True


def _has_changed(gate: ChangeGate, jpeg: bytes, at: datetime) -> bool:
    return gate.wants(open_picture(jpeg), at.timestamp())


def _age(moment: datetime) -> float:
    return (datetime.now(UTC) - moment).total_seconds()
