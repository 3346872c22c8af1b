"""The publish stage for one partition: the only writer of `podmate.interventions`, and only from the log."""

from contextlib import suppress

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.log import Cursor, advance
from schemas.topics import CURSORS, EVENTS, INTERVENTIONS, Message, Topics
from streams.runtime.handlers import Handler
from streams.runtime.rejections import Rejections

SAVE_EVERY = 500


async def published_up_to(topics: Topics, partition: int) -> Cursor:
    """The cursor lives in a compacted topic: a group's offsets expire, and would take it with them."""
    cursors = [Cursor()]
    async for _, value in topics.read(CURSORS, partition, 0):
        with suppress(Undecodable):
            cursors.append(decode(value, Cursor))
    return max(cursors, key=lambda cursor: cursor.offset)


class Publisher(Handler):
    def __init__(self, topics: Topics, partition: int, cursor: Cursor) -> None:
        self.topics = topics
        self.partition = partition
        self.cursor = self.saved = cursor
        self.next_offset = cursor.offset
        self.rejections = Rejections(topics, EVENTS, partition)
        self._unsent: list[Message] = []

    @classmethod
    async def resume(cls, topics: Topics, partition: int) -> "Publisher":
        return cls(topics, partition, await published_up_to(topics, partition))

    async def take(self, offset: int, value: bytes) -> None:
        self.cursor, record = advance(self.cursor, offset, value)
        self.next_offset = self.cursor.offset
        if record:
            self._unsent += (Message(one.pod.encode(), encode(one)) for one in record.interventions())
        else:
            await self.rejections.add(offset, "it does not extend the log, so every reader drops it")

    async def flush(self) -> None:
        interventions = self._unsent
        # Write before saving the cursor, so a crash repeats an intervention instead of losing it.
        if interventions:
            await self.topics.send_all(INTERVENTIONS, self.partition, interventions)
            self._unsent = []
        if interventions or self.cursor.offset - self.saved.offset >= SAVE_EVERY:
            await self.topics.send(CURSORS, self.partition, "publish", encode(self.cursor))
            self.saved = self.cursor
