"""What has been read of pushed branches. It is all derived from commits, so losing it costs only time."""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from typing import NamedTuple

from connectors.nearby.database import Database
from connectors.pushed.outlines import Outline
from schemas.codec import decode, encode
from schemas.domain.work import Work
from schemas.errors import Undecodable


class Read(NamedTuple):
    """A branch's work in these `paths`. `stamp` stands for all else that the reading depended on."""

    stamp: str
    paths: frozenset[str]
    work: Work


class PushedCache:
    """Each call opens the file for itself. One that cannot do so finds nothing, and keeps nothing."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def outlines(self, tips: Collection[str]) -> dict[str, tuple[str, Outline]]:
        """Each with the target's tip that `lost` was found for."""
        with suppress(sqlite3.Error, OSError), closing(Database(self._folder)) as file:
            rows = file.db.execute("SELECT tip, target, marks, paths, edited, lost FROM outlines")
            return {tip: (target, Outline(*map(_unpacked, sets))) for tip, target, *sets in rows if tip in tips}
        return {}

    def keep_outlines(self, target: str, outlines: dict[str, Outline], present: Collection[str]) -> None:
        """Everything about a tip that is no longer `present` is dropped."""
        with suppress(sqlite3.Error, OSError), closing(Database(self._folder)) as file, file.writing() as db:
            rows = [(tip, target, *map(_packed, outline)) for tip, outline in outlines.items()]
            db.executemany("REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?)", rows)
            gone = [row for row in db.execute("SELECT tip FROM outlines") if row[0] not in present]
            db.executemany("DELETE FROM outlines WHERE tip = ?", gone)
            db.executemany("DELETE FROM pushed WHERE tip = ?", gone)

    def reads(self, key: str, tips: dict[str, str]) -> dict[str, Read]:
        """By name, for these names and tips, with hashes under this key."""
        found = {}
        with suppress(sqlite3.Error, OSError, Undecodable), closing(Database(self._folder)) as file:
            for name, tip in tips.items():
                asked = "SELECT stamp, paths, work FROM pushed WHERE tip = ? AND name = ? AND key = ?"
                for stamp, paths, work in file.db.execute(asked, (tip, os.fsencode(name), key)):
                    found[name] = Read(stamp, _unpacked(paths), decode(work, Work))
        return found

    def keep_read(self, key: str, name: str, tip: str, read: Read) -> None:
        with suppress(sqlite3.Error, OSError), closing(Database(self._folder)) as file:
            row = tip, os.fsencode(name), key, read.stamp, _packed(read.paths), encode(read.work)
            file.db.execute("REPLACE INTO pushed VALUES (?, ?, ?, ?, ?, ?)", row)


def _packed(names: Collection[str]) -> bytes:
    return os.fsencode("\0".join(names))


def _unpacked(data: bytes) -> frozenset[str]:
    return frozenset(os.fsdecode(data).split("\0") if data else ())
