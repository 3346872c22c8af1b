"""Runs the core in this process, on a log in one SQLite file, with no Kafka and no Faust.

The records are those that the decide stage would write, so whatever reads the log can read these. Several processes
may share the file: each folds what the others have added before it decides.
"""

import os
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from schemas.events import Record
from schemas.signals import Body, Signal, TimerDue
from streams.rules.decide import timer_is_due
from streams.rules.ledger import Ledger
from streams.rules.state.pod import Pod

WAIT_SECONDS = 30


class LocalHost:
    """For one thread. Raises `sqlite3.Error` if the file cannot be used."""

    def __init__(self, file: Path, pod: str) -> None:
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        self._db = sqlite3.connect(file, WAIT_SECONDS, isolation_level=None)
        self._db.execute("CREATE TABLE IF NOT EXISTS log (offset INTEGER PRIMARY KEY, value BLOB NOT NULL)")
        self._pod = pod
        self._ledger = Ledger()

    def close(self) -> None:
        self._db.close()

    def read(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        yield from self._db.execute("SELECT offset, value FROM log WHERE offset >= ? ORDER BY offset", (start,))

    def state(self) -> Pod:
        for offset, value in self.read(self._ledger.cursor.offset):
            self._ledger.fold(offset, value)
        return self._ledger.pods.get(self._pod) or Pod()

    def submit(self, body: Body, at: datetime) -> Record | None:
        """Returns once the record is on disk, or None if nothing changed. Raises `Undecidable` as the rules do."""
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self.state()
                offset = self._ledger.cursor.offset
                decided = self._ledger.assume(self._ledger.position + 1, Signal(pod=self._pod, at=at, body=body))
                if decided:
                    self._db.execute("INSERT INTO log VALUES (?, ?)", (offset, decided[0]))
        except sqlite3.Error:
            # The ledger has run ahead of what was written.
            self._ledger = Ledger()
            raise
        return decided[1] if decided else None

    def tick(self, now: datetime) -> Record | None:
        """Closes what has settled, and ends what has expired."""
        return self.submit(TimerDue(), now) if timer_is_due(self.state(), now) else None
