"""Runs the core in this process, on a log in one SQLite file, with no Kafka and no Faust.

The records are those that the decide stage would write, so whatever reads the log can read these. Several processes
may share the file: each folds what the others have added before it decides. A log that has grown long is replaced by a
shorter one, which starts a new generation. The state at that moment is kept beside it, so that no decision differs.
A release that cannot read that state folds the shorter log, and loses only details such as a running timer's start.
How the dropped cards ended is kept in a second file for up to a year, where only a report reads it.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from schemas.codec import decode, encode
from schemas.domain.mutes import MAX_SECONDS
from schemas.errors import Undecodable
from schemas.events import Record
from schemas.log import Cursor, hash_of
from schemas.signals import Body, Signal, TimerDue
from streams.rules.compaction import compacted, dropped_history
from streams.rules.decide import timer_is_due
from streams.rules.ledger import Ledger
from streams.rules.state.pod import Pod

WAIT_SECONDS = 30
PAST_RECORDS = 20_000
SLACK_BYTES = 2**19
"""The log is shortened once it has this much more than twice what it had after the last time."""

_TABLES = """
CREATE TABLE IF NOT EXISTS log (offset INTEGER PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS generations (number INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, ledger BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS earlier.past (at REAL NOT NULL, value BLOB NOT NULL);
"""


class LocalHost:
    """For one thread at a time. Raises `sqlite3.Error` or `OSError` if the file cannot be used."""

    def __init__(self, file: Path, pod: str) -> None:
        # Closing a file drops every lock that this process has on it.
        past = file.with_stem(f"{file.stem}-past")
        for new in (one for one in (file, past) if not one.exists()):
            new.parent.mkdir(0o700, parents=True, exist_ok=True)
            os.close(os.open(new, os.O_CREAT | os.O_WRONLY, 0o600))
        self._db = sqlite3.connect(file, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        self._db.execute("PRAGMA auto_vacuum = FULL")
        self._db.execute("ATTACH ? AS earlier", (os.fsencode(past),))
        self._db.executescript(_TABLES)
        self._pod = pod
        self._forget()

    def close(self) -> None:
        self._db.close()

    def since(self, generation: int, offset: int) -> tuple[int, list[tuple[int, bytes]]]:
        """The present generation, and its records from that offset, or all of them if it is a later one."""
        with self._transaction("DEFERRED"):
            present = self._latest()[0]
            return present, self._rows(offset if present == generation else 0)

    def history(self, since: datetime) -> list[Record]:
        """The log, after what was dropped from it since then of cards and missed conflicts."""
        with self._transaction("DEFERRED"):
            past = self._db.execute("SELECT 0, value FROM past WHERE at >= ? ORDER BY rowid", (since.timestamp(),))
            return [decode(value, Record) for _, value in (*past, *self._rows(0))]

    def state(self) -> Pod:
        with self._transaction("DEFERRED"):
            self._catch_up()
        return self._ledger.pods.get(self._pod) or Pod()

    def submit(self, bodies: Sequence[Body], at: datetime) -> list[Record]:
        """Returns once their records are on disk. No other process's come between them, and all are written or none.

        Raises `Undecidable` as the rules do.
        """
        records = []
        with self._transaction("IMMEDIATE"):
            self._catch_up()
            for body in bodies:
                offset = self._ledger.cursor.offset
                if decided := self._ledger.assume(self._ledger.position + 1, Signal(pod=self._pod, at=at, body=body)):
                    value, record = decided
                    self._db.execute("INSERT INTO log VALUES (?, ?)", (offset, value))
                    self._bytes += len(value)
                    records.append(record)
            if self._bytes > SLACK_BYTES + 2 * self._latest()[1]:
                self._shorten()
        return records

    def tick(self, now: datetime) -> list[Record]:
        """Closes what has settled, and ends what has expired."""
        return self.submit([TimerDue()], now) if timer_is_due(self.state(), now) else []

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        try:
            with self._db:
                self._db.execute(f"BEGIN {mode}")
                yield
        except BaseException:
            # The ledger may have run ahead of what was written.
            self._forget()
            raise

    def _forget(self) -> None:
        self._ledger = Ledger()
        self._generation = self._bytes = 0

    def _latest(self) -> tuple[int, int]:
        """The generation, and the size that it began with."""
        number, size = self._db.execute("SELECT max(number), bytes FROM generations").fetchone()
        return number or 0, size or 0

    def _rows(self, start: int) -> list[tuple[int, bytes]]:
        return self._db.execute("SELECT offset, value FROM log WHERE offset >= ? ORDER BY offset", (start,)).fetchall()

    def _catch_up(self) -> None:
        if (generation := self._latest()[0]) != self._generation:
            self._forget()
            self._generation = generation
            self._resume()
        for offset, value in self._rows(self._ledger.cursor.offset):
            self._ledger.fold(offset, value)
            self._bytes += len(value)

    def _resume(self) -> None:
        size, kept = self._db.execute("SELECT bytes, ledger FROM generations").fetchone()
        with suppress(Undecodable):
            # It comes out the same only if the state still has the same fields.
            if encode(ledger := decode(kept, Ledger)) == kept:
                self._ledger = ledger
                self._bytes = size

    def _shorten(self) -> None:
        whole = [decode(value, Record) for _, value in self._rows(0)]
        records, pod = compacted(whole, self._ledger.pods[self._pod])
        past = ((record.at.timestamp(), encode(record)) for record in dropped_history(whole, records))
        self._db.executemany("INSERT INTO past VALUES (?, ?)", past)
        old = "DELETE FROM past WHERE at < ? OR rowid <= (SELECT max(rowid) FROM past) - ?"
        self._db.execute(old, (whole[-1].at.timestamp() - MAX_SECONDS, PAST_RECORDS))
        head = Cursor().head
        values = []
        for record in records:
            values.append(encode(replace(record, prev=head)))
            head = hash_of(values[-1])
        self._db.execute("DELETE FROM log")
        self._db.executemany("INSERT INTO log VALUES (?, ?)", enumerate(values))
        self._db.execute("DELETE FROM generations")
        ledger = encode(replace(self._ledger, cursor=Cursor(len(values), head), pods={self._pod: pod}))
        row = self._generation + 1, sum(map(len, values)), ledger
        self._db.execute("INSERT INTO generations VALUES (?, ?, ?)", row)
