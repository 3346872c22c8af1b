"""One partition's state, which is nothing but a fold of its log.

Deciding only proposes a record. The state changes when that record is folded, just as a reader would decode it.
"""

from msgspec import Struct, field

from schemas.codec import decode, encode
from schemas.events import Record
from schemas.fields import MAX_RECORD_BYTES
from schemas.log import Cursor, advance, hash_of
from schemas.signals import Replayed, Signal
from streams.rules.decide import decide
from streams.rules.decision import Undecidable
from streams.rules.evolve import evolve
from streams.rules.state import Pod


class Ledger(Struct):
    """`position` is the offset of the last signal that the log has a record for."""

    cursor: Cursor = Cursor()
    position: int = -1
    pods: dict[str, Pod] = field(default_factory=dict)

    def fold(self, offset: int, value: bytes) -> Record | None:
        self.cursor, record = advance(self.cursor, offset, value)
        if record:
            self._apply(record)
        return record

    def propose(self, position: int, signal: Signal) -> bytes | None:
        """The log record for a signal, or None if it changes nothing or was decided before."""
        proposed = self._proposed(position, signal, MAX_RECORD_BYTES)
        return proposed[0] if proposed else None

    def assume(self, position: int, signal: Signal, max_bytes: int = MAX_RECORD_BYTES) -> tuple[bytes, Record] | None:
        """Proposes a record, and folds it as the log's next. If it does not land there, discard this ledger."""
        if (proposed := self._proposed(position, signal, max_bytes)) is None:
            return None
        value, record = proposed
        self.cursor = Cursor(self.cursor.offset + 1, hash_of(value))
        self._apply(record)
        return proposed

    def _apply(self, record: Record) -> None:
        self.position = record.position
        pod = self.pods.get(record.pod) or self.pods.setdefault(record.pod, Pod())
        for event in record.events:
            evolve(pod, event, record.at)

    def _proposed(self, position: int, signal: Signal, max_bytes: int) -> tuple[bytes, Record] | None:
        if position <= self.position:
            return None
        state = self.pods.get(signal.pod) or Pod()
        events = decide(state, signal, position)
        if not events:
            return None
        replay = bool(state.replay) or isinstance(signal.body, Replayed)
        value = encode(
            Record(
                pod=signal.pod, at=signal.at, position=position, prev=self.cursor.head, replay=replay, events=(*events,)
            )
        )
        if len(value) > max_bytes:
            raise Undecidable(f"its events exceed the limit of {max_bytes} bytes for one record")
        # A record that its readers cannot decode would stop them all.
        return value, decode(value, Record)
