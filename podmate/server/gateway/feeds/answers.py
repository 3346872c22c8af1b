"""Follows the log for the records that answer this gateway's requests."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from schemas.events import Record, RequestAnswered, RequestRefused
from schemas.log import Cursor, advance

Reply = RequestAnswered | RequestRefused


class Answers:
    def __init__(self) -> None:
        self.cursors: dict[int, Cursor] = {}
        self._awaited: dict[str, asyncio.Future[Reply]] = {}

    @contextmanager
    def expecting(self, request: str) -> Iterator[asyncio.Future[Reply]]:
        self._awaited[request] = asyncio.get_running_loop().create_future()
        try:
            yield self._awaited[request]
        finally:
            del self._awaited[request]

    def read(self, partition: int, offset: int, value: bytes) -> Record | None:
        self.cursors[partition], record = advance(self.cursors[partition], offset, value)
        for event in record.events if record else ():
            if isinstance(event, Reply) and (awaited := self._awaited.get(event.request)) and not awaited.done():
                awaited.set_result(event)
        return record
