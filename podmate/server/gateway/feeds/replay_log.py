"""The start of one replayed pod's log, kept in memory so that it can be folded to any step."""

from contextlib import aclosing
from itertools import accumulate, pairwise

from projections.folds import fold
from projections.folds.fold import Key
from projections.folds.records import Document
from schemas import events as e
from schemas.codec import encode
from schemas.log import Cursor, WholeRecords
from schemas.topics import EVENTS
from streams.kafka.client import Kafka

MAX_RECORDS = 5_000
MAX_BYTES = 8 * 2**20
CHECKPOINT_EVERY = 250
LONGEST_STEP_SECONDS = 10
UNPACED_SECONDS = 60

_UNSEEN = (e.MemberAdded, e.SettingsChanged, e.DeviceRevoked)


class ReplayLog:
    """A step is a record that changes what the page shows, with any after it that do not."""

    def __init__(self, pod: str, start: Cursor) -> None:
        self.is_cut = False
        self._pod = pod
        self._reader = WholeRecords(start)
        self._records: list[tuple[int, e.Record]] = []
        self._steps: list[int] = []
        self._size = 0
        self._checkpoints: list[dict[Key, Document]] = [{}]

    def __len__(self) -> int:
        return len(self._steps)

    async def read(self, kafka: Kafka, last: int) -> None:
        """Goes on to the offset `last`."""
        if self.is_cut or self._reader.cursor.offset > last:
            return
        log = kafka.read(EVENTS, kafka.partition_of(self._pod), self._reader.cursor.offset, last + 1)
        async with aclosing(log):
            async for offset, value in log:
                _, record = self._reader.advance(offset, value)
                if record and record.pod == self._pod:
                    self._keep(offset, record)
                    if self.is_cut:
                        return

    def seconds(self) -> tuple[float, ...]:
        """As it was played. Steps with no wait between them get a second each, or less if that is over a minute."""
        times = [self._records[first][1].at for first in self._steps]
        least = min(1, UNPACED_SECONDS / max(len(times), 1))
        gaps = (min(max((b - a).total_seconds(), least), LONGEST_STEP_SECONDS) for a, b in pairwise(times))
        return tuple(round(total, 3) for total in accumulate(gaps, initial=0.0))[: len(times)]

    def end_of(self, step: int) -> tuple[int, int]:
        """How many records have been played after this step, and the offset of the last."""
        count = self._steps[step + 1] if step + 1 < len(self._steps) else len(self._records)
        return count, self._records[count - 1][0]

    def documents(self, count: int) -> dict[Key, Document]:
        """Folds modify no document, so the checkpoints share theirs."""
        nearest = min(count // CHECKPOINT_EVERY, len(self._checkpoints) - 1)
        documents = dict(self._checkpoints[nearest])
        for number in range(nearest * CHECKPOINT_EVERY, count):
            fold.apply(documents, *self._records[number])
            if number + 1 == len(self._checkpoints) * CHECKPOINT_EVERY:
                self._checkpoints.append(dict(documents))
        return documents

    def _keep(self, offset: int, record: e.Record) -> None:
        self._size += len(encode(record))
        self.is_cut = len(self._records) >= MAX_RECORDS or self._size > MAX_BYTES
        if not self.is_cut:
            if not self._steps or not all(isinstance(event, _UNSEEN) for event in record.events):
                self._steps.append(len(self._records))
            self._records.append((offset, record))
