"""Appends to a partition a copy of itself without a pod or a member, since Kafka cannot change a record.

The copied log starts a new chain, so every reader drops it until all that came before has been deleted.
"""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from msgspec import UNSET
from msgspec.structs import replace

from schemas.codec import decode, encode, parse, plain
from schemas.domain.collisions import Intervention
from schemas.domain.updates import Update
from schemas.errors import PodmateError, Undecodable
from schemas.log import Cursor, advance, hash_of
from schemas.signals import Signal
from schemas.topics import EVENTS, INTERVENTIONS, SIGNALS, UPDATES, Message
from streams.kafka.client import Kafka
from streams.rules.without_member import Without

PUBLISHED = (INTERVENTIONS, UPDATES)
COPIED = (SIGNALS, EVENTS, *PUBLISHED)


class Target(NamedTuple):
    pod: str
    member: str | None
    devices: tuple[str, ...] = ()


class Moved:
    """Where a topic's kept messages went."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.dropped = 0
        self.old: list[int] = []

    def kept_up_to(self, offset: int) -> int:
        return bisect_right(self.old, offset)

    def place_of(self, next_offset: int) -> int:
        """Where a reader goes on, who was about to read this offset."""
        return self.start + self.kept_up_to(next_offset - 1)


class Copier:
    """Nothing else may write to the partition meanwhile. `ends` is where each topic's originals end."""

    def __init__(self, kafka: Kafka, target: Target, ends: dict[str, int]) -> None:
        self.kafka = kafka
        self.target = target
        self.ends = ends
        self.partition = kafka.partition_of(target.pod)
        self.moved: dict[str, Moved] = {}
        self._heads: list[str] = []
        self._updates = set[str]()
        self._cards: dict[str, Intervention] = {}

    async def copy(self) -> None:
        await self._copy(SIGNALS, self._signal(self._without()))
        await self._copy(EVENTS, self._record(self._without()))
        await self._copy(INTERVENTIONS, self._intervention)
        # An erasure that a release without this topic began has no end for it, and nothing in it.
        self.ends.setdefault(UPDATES, 0)
        await self._copy(UPDATES, self._update)

    def cursor_for(self, old: Cursor) -> Cursor:
        """The place in the copied log of a reader who had got this far."""
        kept = self.moved[EVENTS].kept_up_to(old.offset - 1)
        return Cursor(self.moved[EVENTS].start + kept, self._heads[kept - 1] if kept else "")

    def _without(self) -> Without | None:
        return Without(self.target.member, self.target.devices) if self.target.member else None

    async def _copy(self, topic: str, rewrite: Callable[[Any], bytes | None]) -> None:
        moved = self.moved[topic] = Moved(await self.kafka.end(topic, self.partition))
        async for batch in self.kafka.batches(topic, self.partition, 0, self.ends[topic]):
            kept = [(message, value) for message in batch if (value := rewrite(message)) is not None]
            copies = [
                Message(message.key, value, None if topic in PUBLISHED else message.timestamp)
                for message, value in kept
            ]
            offsets = await self.kafka.send_all(topic, self.partition, copies)
            moved.old += [message.offset for message, _ in kept]
            moved.dropped += len(batch) - len(kept)
            if offsets and offsets[-1] != moved.start + len(moved.old) - 1:
                raise PodmateError(f"Something wrote to {topic} during the erasure: stop it, and run this again.")

    def _signal(self, without: Without | None) -> Callable[[Any], bytes | None]:
        def rewrite(message: Any) -> bytes | None:
            try:
                signal = decode(message.value, Signal)
            except Undecodable:
                return self._unreadable(message)
            if signal.pod != self.target.pod:
                return bytes(message.value)
            body = without and without.signal(signal.body)
            return encode(replace(signal, body=body)) if body else None

        return rewrite

    def _record(self, without: Without | None) -> Callable[[Any], bytes | None]:
        cursor = Cursor()
        signals = self.moved[SIGNALS]
        is_begun = False

        def rewrite(message: Any) -> bytes | None:
            nonlocal cursor, is_begun
            cursor, record = advance(cursor, message.offset, message.value or b"")
            if record is None:
                return None
            fields = parse(message.value)
            if record.pod == self.target.pod:
                events = without.events(record.events) if without else ()
                # A long decision keeps its last part, even with nothing left in it.
                if not (events or (is_begun and not record.more)):
                    return None
                is_begun = bool(record.more)
                fields["events"] = plain(events)
                self._cards |= {card.id: card for card in replace(record, events=events).interventions()}
                self._updates.update(update.key for update in replace(record, events=events).updates())
            # Its signal's new place, or that of the last before it, so that the decide stage goes on where it was.
            fields["position"] = signals.place_of(record.position + 1) - 1
            if record.waiting is not UNSET:
                fields["waiting"] = signals.place_of(record.waiting)
            fields["prev"] = self._heads[-1] if self._heads else ""
            self._heads.append(hash_of(value := orjson.dumps(fields)))
            return value

        return rewrite

    def _intervention(self, message: Any) -> bytes | None:
        with suppress(Undecodable):
            if (card := decode(message.value, Intervention)).pod != self.target.pod:
                return bytes(message.value)
            return encode(self._cards[card.id]) if card.id in self._cards else None
        return self._unreadable(message)

    def _update(self, message: Any) -> bytes | None:
        with suppress(Undecodable):
            update = decode(message.value, Update)
            return bytes(message.value) if update.pod != self.target.pod or update.key in self._updates else None
        return self._unreadable(message)

    def _unreadable(self, message: Any) -> bytes | None:
        value = message.value or b""
        names = (self.target.member or self.target.pod).encode()
        return None if names in value or message.key == self.target.pod.encode() else value
