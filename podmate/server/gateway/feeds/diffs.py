"""Holds each sealed change from its author's answer until its reader fetches it, in memory and nowhere else.

Any gateway can learn of a request from the log, so the author may answer at any. The reader has to find that one.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from podmate.server.accounts.access import Device
from schemas.events import DiffAsked, Record
from schemas.http.diffs import HELD_SECONDS, DiffAnswer, DiffRequested

MOST_FOR_A_READER = 10


@dataclass
class _Request:
    pod: str
    asked: DiffAsked
    answer: DiffAnswer | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class Diffs:
    def __init__(self) -> None:
        self._requests: dict[str, _Request] = {}

    def note(self, record: Record) -> list[DiffRequested]:
        """Returns the requests in it that someone may still be waiting on."""
        asked = [event for event in record.events if isinstance(event, DiffAsked) and not record.replay]
        asked = [one for one in asked if one.request not in self._requests]
        if not asked or (datetime.now(UTC) - record.at).total_seconds() > HELD_SECONDS:
            return []
        for one in asked:
            earlier = [name for name, held in self._requests.items() if held.asked.device == one.device]
            for name in earlier[: 1 - MOST_FOR_A_READER]:
                del self._requests[name]
            self._requests[one.request] = _Request(record.pod, one)
            asyncio.get_running_loop().call_later(HELD_SECONDS, self._requests.pop, one.request, None)
        return [
            DiffRequested(one.request, one.intervention, one.whole, one.member, one.author, one.key) for one in asked
        ]

    def answer(self, request: str, author: Device, answer: DiffAnswer) -> DiffAsked | None:
        """None unless it waits for this member's answer."""
        held = self._requests.get(request)
        if held is None or held.answer or (held.pod, held.asked.author) != (author.pod, author.member):
            return None
        held.answer = answer
        held.answered.set()
        return held.asked

    async def fetch(self, request: str, reader: Device, seconds: float) -> DiffAnswer | None:
        """Once, and only for the device that asked."""
        held = self._requests.get(request)
        if held is None or (held.pod, held.asked.device) != (reader.pod, reader.id):
            return None
        with suppress(TimeoutError):
            await asyncio.wait_for(held.answered.wait(), seconds)
        if held.answer:
            self._requests.pop(request, None)
        return held.answer
