"""Notes unusable messages in `podmate.rejected`, so that their partition can move on."""

import logging
from contextlib import suppress
from datetime import UTC, datetime

from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.topics import REJECTED, Rejection, Topics

log = logging.getLogger(__name__)

RECENT = 100


class Rejections:
    def __init__(self, topics: Topics, source: str, partition: int) -> None:
        self.topics = topics
        self.source = source
        self.partition = partition
        self._noted: list[int] | None = None

    async def add(self, offset: int, cause: str) -> None:
        """A restart reads some messages again; those already noted are not noted twice."""
        if self._noted is None:
            self._noted = await self._last_noted()
        # A busy pod's come late, so those before the newest are not all noted.
        if offset not in self._noted and (len(self._noted) < RECENT or offset > min(self._noted)):
            log.warning("Rejected %s partition %d offset %d: %s", self.source, self.partition, offset, cause)
            rejection = Rejection(
                topic=self.source, partition=self.partition, offset=offset, at=datetime.now(UTC), cause=cause[:500]
            )
            await self.topics.send(REJECTED, self.partition, self.source, encode(rejection))
            self._noted = [*self._noted, offset][-RECENT:]

    async def _last_noted(self) -> list[int]:
        noted = []
        end = await self.topics.end(REJECTED, self.partition)
        async for _, value in self.topics.read(REJECTED, self.partition, max(end - 2 * RECENT, 0), end):
            with suppress(Undecodable):
                rejection = decode(value, Rejection)
                if rejection.topic == self.source:
                    noted.append(rejection.offset)
        return noted[-RECENT:]
