"""Hands each of this gateway's requests the event that answers it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from schemas.events import Record, RequestAnswered, RequestRefused

Reply = RequestAnswered | RequestRefused


class Answers:
    def __init__(self) -> None:
        self._awaited: dict[str, asyncio.Future[Reply]] = {}

    @contextmanager
    def expecting(self, request: str) -> Iterator[asyncio.Future[Reply]]:
        self._awaited[request] = asyncio.get_running_loop().create_future()
        try:
            yield self._awaited[request]
        finally:
            del self._awaited[request]

    def note(self, record: Record) -> None:
        for event in record.events:
            if isinstance(event, Reply) and (awaited := self._awaited.get(event.request)) and not awaited.done():
                awaited.set_result(event)
