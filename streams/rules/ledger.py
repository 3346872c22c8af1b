"""One partition's state, which is nothing but a fold of its log.

Deciding only proposes a record. The state changes when that record is read back from the log, like any other.
"""

from msgspec import Struct, field

from schemas.codec import decode, encode
from schemas.events import Record
from schemas.fields import MAX_RECORD_BYTES
from schemas.log import Cursor, advance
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
            self.position = record.position
            pod = self.pods.setdefault(record.pod, Pod())
            for event in record.events:
                evolve(pod, event, record.at)
        return record

    def propose(self, position: int, signal: Signal) -> bytes | None:
        """The log record for a signal, or None if it changes nothing or was decided before."""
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
        if len(value) > MAX_RECORD_BYTES:
            raise Undecidable(f"its events exceed the limit of {MAX_RECORD_BYTES} bytes for one record")
        # A record that its readers cannot decode would stop them all.
        decode(value, Record)
        return value
