"""One partition's state, which is nothing but a fold of its log.

The state changes only by a record's events, just as a reader would decode them.

Each pod's signals are decided in order, but a busy pod's may wait while other pods' go ahead. A long decision is
written in parts, between which other pods have their turn, and counts once its last part is in the log.
"""

from typing import NamedTuple

from msgspec import UNSET, Struct, field
from msgspec.structs import replace

from schemas.codec import decode, encode
from schemas.events import Event, Record
from schemas.fields import MAX_RECORD_BYTES
from schemas.log import Cursor, advance, hash_of, in_parts, joined
from schemas.signals import Replayed, Signal
from streams.rules.decide import decide
from streams.rules.state.decision import Undecidable
from streams.rules.state.evolve import evolve
from streams.rules.state.pod import Pod

PART_BYTES = 2**17
ENVELOPE_BYTES = 512


class TooLong(Exception):
    """The decision is for `prepare`, which cuts it into parts."""


class Prepared(NamedTuple):
    """The records that are still to be written of one decision, and the state that they lead to."""

    parts: list[Record]
    after: Pod


class Ledger(Struct):
    """Every signal up to `position` has been decided, and so have a pod's own up to its place in `ahead`.

    `unfinished` has what the log holds so far of each long decision.
    """

    cursor: Cursor = Cursor()
    position: int = -1
    pods: dict[str, Pod] = field(default_factory=dict)
    ahead: dict[str, int] = field(default_factory=dict)
    unfinished: dict[str, Record] = field(default_factory=dict)

    def fold(self, offset: int, value: bytes) -> Record | None:
        """Returns a decision once it is whole."""
        self.cursor, record = advance(self.cursor, offset, value)
        return self._apply(record) if record else None

    def is_decided(self, pod: str, position: int) -> bool:
        return position <= max(self.position, self.ahead.get(pod, -1))

    def assume(
        self, position: int, signal: Signal, waiting: int | None = None, max_bytes: int = MAX_RECORD_BYTES
    ) -> tuple[bytes, Record] | None:
        """Decides a signal, and folds its record as the log's next. If it does not land there, discard this ledger.

        `waiting` is the partition's earliest signal that has yet to be decided.
        """
        made, after = self._decided(position, signal)
        if made is None:
            return None
        if len(value := self._encoded(made, waiting)) > max_bytes:
            raise TooLong
        # A record that its readers cannot decode would stop them all.
        record = decode(value, Record)
        self.cursor = Cursor(self.cursor.offset + 1, hash_of(value))
        self._apply(record, after if record.events == made.events and record.pod not in self.unfinished else None)
        return value, record

    def prepare(self, position: int, signal: Signal, max_bytes: int = MAX_RECORD_BYTES) -> Prepared | None:
        """Changes nothing, and reads only the signal's pod, so it may run in a thread while other pods go on."""
        record, _ = self._decided(position, signal)
        begun = self.unfinished.get(signal.pod)
        parts = [*_checked(record.events, max_bytes)] if record else []
        events = tuple(event for part in parts for event in part)
        if begun and (begun.position, begun.events) != (position, events[: len(begun.events)]):
            # Other rules began it, or its signal has been erased. What they wrote stands, and this signal follows.
            record = begun
            events = begun.events
            parts = []
        elif begun:
            parts = [*in_parts(events[len(begun.events) :], PART_BYTES)]
        if record is None:
            return None
        after = (self.pods.get(signal.pod) or Pod()).fork()
        after.own_past()
        for event in events:
            evolve(after, event, record.at)
        *earlier, last = parts or [()]
        begin = [replace(record, events=part, more=True) for part in earlier]
        return Prepared([*begin, replace(record, events=last, more=UNSET)], after)

    def assume_part(self, prepared: Prepared, waiting: int | None) -> bytes:
        """As `assume`, with the next of its parts."""
        value = self._encoded(record := prepared.parts.pop(0), waiting)
        self.cursor = Cursor(self.cursor.offset + 1, hash_of(value))
        self._apply(_beside(record, waiting), prepared.after)
        return value

    def _apply(self, part: Record, after: Pod | None = None) -> Record | None:
        reached = part.position - bool(part.more)
        self.position = max(self.position, reached if part.waiting is UNSET else part.waiting - 1)
        if self.ahead or reached > self.position:
            self.ahead[part.pod] = reached
            self.ahead = {pod: position for pod, position in self.ahead.items() if position > self.position}
        if record := joined(self.unfinished, part):
            pod = self.pods[record.pod] = after or self.pods.get(record.pod) or Pod()
            for event in () if after else record.events:
                evolve(pod, event, record.at)
        return record

    def _decided(self, position: int, signal: Signal) -> tuple[Record | None, Pod]:
        """With the state that it leads to."""
        state = self.pods.get(signal.pod) or Pod()
        if self.is_decided(signal.pod, position) or not (decision := decide(state, signal, position)).events:
            return None, state
        replay = bool(state.replay) or isinstance(signal.body, Replayed)
        events = (*decision.events,)
        record = Record(pod=signal.pod, at=signal.at, position=position, prev="", replay=replay, events=events)
        return record, decision.pod

    def _encoded(self, record: Record, waiting: int | None) -> bytes:
        value = encode(replace(_beside(record, waiting), prev=self.cursor.head))
        # Written out, this default would be a thirtieth of the log.
        return value.replace(b'"replay":false,', b"", 1) if record.is_only_a_save and not record.replay else value


def _beside(record: Record, waiting: int | None) -> Record:
    return replace(record, waiting=waiting if waiting is not None and waiting < record.position else UNSET)


def _checked(events: tuple[Event, ...], max_bytes: int) -> list[tuple[Event, ...]]:
    """In parts, each as a reader would decode it."""
    values = [encode(part) for part in in_parts(events, PART_BYTES)]
    if max(map(len, values)) + ENVELOPE_BYTES > max_bytes:
        raise Undecidable(f"one of its events exceeds the limit of {max_bytes} bytes for one record")
    return [decode(value, tuple[Event, ...]) for value in values]
