"""What has been read of pushed branches. It is all derived from commits, so losing it costs only time."""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from functools import cache
from typing import NamedTuple

from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.nearby.database import Database
from connectors.pushed.branches import Branch
from connectors.pushed.outlines import Outline
from schemas.codec import decode, encode
from schemas.domain.merges import MergeResult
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
            # Most of an outline's sets are equal, or empty.
            shared = cache(_unpacked)
            return {tip: (target, Outline(*map(shared, sets))) for tip, target, *sets in rows if tip in tips}
        return {}

    def keep_outlines(self, target: str, outlines: dict[str, Outline], present: Collection[str]) -> None:
        """Everything about a tip that is no longer `present` is dropped."""
        with suppress(sqlite3.Error, OSError), closing(Database(self._folder)) as file, file.writing() as db:
            rows = [(tip, target, *map(_packed, outline)) for tip, outline in outlines.items()]
            db.executemany("REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?)", rows)
            gone = [row for row in db.execute("SELECT tip FROM outlines") if row[0] not in present]
            for table in ("outlines", "pushed", "verdicts"):
                db.executemany(f"DELETE FROM {table} WHERE tip = ?", gone)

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

    def merge_results(self, viewer: str, stamps: dict[Branch, str]) -> dict[Branch, MergeResult]:
        found = {}
        with suppress(sqlite3.Error, OSError, Undecodable), closing(Database(self._folder)) as file:
            for branch, stamp in stamps.items():
                asked = "SELECT verdict FROM verdicts WHERE tip = ? AND viewer = ? AND stamp = ?"
                for (result,) in file.db.execute(asked, (branch.tip, viewer, stamp)):
                    found[branch] = decode(result, MergeResult)
        return found

    def keep_merge_results(self, viewer: str, results: dict[Branch, tuple[str, MergeResult]]) -> None:
        with suppress(sqlite3.Error, OSError), closing(Database(self._folder)) as file, file.writing() as db:
            rows = [(branch.tip, viewer, stamp, encode(result)) for branch, (stamp, result) in results.items()]
            db.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows)


def in_order(settings: MergeSettings) -> list[object]:
    """The same in every process, so that it can go into a stamp."""
    return [sorted(one) if isinstance(one, frozenset) else one for one in settings]


def _packed(names: Collection[str]) -> bytes:
    return os.fsencode("\0".join(names))


def _unpacked(data: bytes) -> frozenset[str]:
    return frozenset(os.fsdecode(data).split("\0") if data else ())
