"""The publish stage for one partition: the only writer of interventions and updates, and only from the log."""

from contextlib import suppress

from schemas.codec import decode, encode
from schemas.domain.updates import PUBLISHED
from schemas.errors import Undecodable
from schemas.log import Cursor, advance
from schemas.topics import CURSORS, EVENTS, INTERVENTIONS, UPDATES, Message, Topics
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
        self._unsent: dict[str, list[Message]] = {INTERVENTIONS: [], UPDATES: []}

    @classmethod
    async def resume(cls, topics: Topics, partition: int) -> "Publisher":
        return cls(topics, partition, await published_up_to(topics, partition))

    async def take(self, offset: int, value: bytes) -> None:
        self.cursor, record = advance(self.cursor, offset, value)
        self.next_offset = self.cursor.offset
        if record:
            key = record.pod.encode()
            self._unsent[INTERVENTIONS] += (Message(key, encode(one)) for one in record.interventions())
            self._unsent[UPDATES] += (Message(key, encode(one)) for one in record.updates() if one.update in PUBLISHED)
        else:
            await self.rejections.add(offset, "it does not extend the log, so every reader drops it")

    async def flush(self) -> None:
        unsent = {topic: messages for topic, messages in self._unsent.items() if messages}
        # Write before saving the cursor, so a crash repeats an intervention instead of losing it.
        for topic, messages in unsent.items():
            await self.topics.send_all(topic, self.partition, messages)
            self._unsent[topic] = []
        if unsent or self.cursor.offset - self.saved.offset >= SAVE_EVERY:
            await self.topics.send(CURSORS, self.partition, "publish", encode(self.cursor))
            self.saved = self.cursor
