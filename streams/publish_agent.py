"""The publish stage for one partition: the only writer of `podmate.interventions`, and only from the log."""

from contextlib import suppress

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.log import Cursor, advance
from schemas.topics import CURSORS, EVENTS, INTERVENTIONS, Topics
from streams.rejections import Rejections

SAVE_EVERY = 500


class Publisher:
    def __init__(self, topics: Topics, partition: int, cursor: Cursor) -> None:
        self.topics, self.partition = topics, partition
        self.cursor = self.saved = cursor
        self.next_offset = cursor.offset
        self.rejections = Rejections(topics, EVENTS, partition)

    @classmethod
    async def resume(cls, topics: Topics, partition: int) -> "Publisher":
        """The cursor lives in a compacted topic: a group's offsets expire, and would take it with them."""
        cursors = [Cursor()]
        async for _, value in topics.read(CURSORS, partition, 0):
            with suppress(Undecodable):
                cursors.append(decode(value, Cursor))
        return cls(topics, partition, max(cursors, key=lambda cursor: cursor.offset))

    async def handle(self, offset: int, value: bytes) -> None:
        cursor, record = advance(self.cursor, offset, value)
        if record is None:
            await self.rejections.add(offset, "it does not extend the log, so every reader drops it")
        interventions = list(record.interventions()) if record else []
        # Write before saving the cursor, so a crash repeats an intervention instead of losing it.
        for intervention in interventions:
            await self.topics.send(INTERVENTIONS, self.partition, intervention.pod, encode(intervention))
        self.cursor, self.next_offset = cursor, cursor.offset
        if interventions or cursor.offset - self.saved.offset >= SAVE_EVERY:
            await self.topics.send(CURSORS, self.partition, "publish", encode(cursor))
            self.saved = cursor

    async def tick(self, audit: bool) -> None:
        """Publishing has no timers."""
