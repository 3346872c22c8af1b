"""The file under a repository's store of nearby work.

It is SQLite, so that a hook reads one file's rows however large the pod is, and of two hooks that run at once only one
tells. Anything in it can be lost: the sidecar fills it again, and a coding agent is at worst told twice.
"""

import json
import os
import sqlite3
from _thread import allocate_lock
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from connectors.files.places import folded

T = TypeVar("T")

FILE_NAME = "nearby-1.db"

# `facts` are single values. `local` is each worktree's view of its siblings, and `remote` is the pod's work.
_TABLES = """
CREATE TABLE IF NOT EXISTS facts (name PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS local (viewer, path, workspace, value, PRIMARY KEY (viewer, path, workspace)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS remote (workspace, file, path, old_path, value, PRIMARY KEY (workspace, file)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_path ON remote (path);
CREATE INDEX IF NOT EXISTS by_old_path ON remote (old_path) WHERE old_path IS NOT NULL;
CREATE TABLE IF NOT EXISTS places (workspace PRIMARY KEY, has_notes, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS conflicts (
    mine, path, other, driver, rebase, their_rebase, PRIMARY KEY (mine, path, other)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS memos (name PRIMARY KEY, stamp, value, at) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS told (
    session, subject, workspace, since, gravity, denied, at, PRIMARY KEY (subject, session, workspace)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS outlines (tip PRIMARY KEY, target, marks, paths, edited, lost);
CREATE TABLE IF NOT EXISTS pushed (tip, name, key, stamp, paths, work, PRIMARY KEY (tip, name, key));
CREATE TABLE IF NOT EXISTS verdicts (tip, viewer, stamp, verdict, PRIMARY KEY (tip, viewer));
PRAGMA user_version = 1;
"""
_creating = allocate_lock()


def _inode(path: str) -> int | None:
    with suppress(FileNotFoundError):
        return os.stat(path).st_ino
    return None


def as_json(value: object) -> str:
    """A named tuple becomes an object. msgspec takes longer to import than a whole hook may."""
    return json.dumps(_with_names(value))


def _with_names(value: Any) -> object:
    if hasattr(value, "_asdict"):
        return {name: _with_names(field) for name, field in value._asdict().items()}
    return [*map(_with_names, value)] if isinstance(value, list | tuple) else value


class Database:
    """For one thread. Raises `sqlite3.Error` or `OSError`."""

    def __init__(self, folder: str, wait_seconds: float = 1) -> None:
        self.folder = folder
        self.path = os.path.join(folder, FILE_NAME)
        try:
            self._open(folder, wait_seconds)
        except sqlite3.DatabaseError as error:
            # Of a file that was deleted while the sidecar had it open, the log and its index are left behind.
            if not self.discard_if_damaged(error, or_unreadable=True):
                raise
            self._open(folder, wait_seconds)

    def _open(self, folder: str, wait_seconds: float) -> None:
        # Closing a file drops every lock that this process has on it, those of another thread's connection too.
        with _creating:
            if not os.path.exists(self.path):
                os.makedirs(folder, 0o700, exist_ok=True)
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        inode = _inode(self.path)
        self.db = sqlite3.connect(self.path, wait_seconds, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        if not self.db.execute("PRAGMA user_version").fetchone()[0]:
            self.db.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_TABLES} COMMIT;")

        self._inodes = inode, _inode(self.path + "-wal")

    def is_current(self) -> bool:
        """False once the file or its log has been deleted or replaced, as a hook does with a damaged one."""
        return self._inodes == (_inode(self.path), _inode(self.path + "-wal"))

    def close(self) -> None:
        self.db.close()

    def discard_if_damaged(self, error: BaseException, or_unreadable: bool = False) -> bool:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        damaged = code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT) or (
            or_unreadable and code == sqlite3.SQLITE_IOERR
        )
        if damaged:
            self.close()
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    os.remove(self.path + suffix)
        return damaged

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield self.db

    def read_fact(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE name = ?", (folded(name),)).fetchone()
        return row and json.loads(row[0])

    def write_fact(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", (folded(name), as_json(value)))


class Fact(Generic[T]):
    """An attribute that is kept in the file. `read` is given its JSON, or None if it was never set."""

    def __init__(self, read: Callable[[Any], T]) -> None:
        self._read = read

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, database: Database, owner: type) -> T:
        return self._read(database.read_fact(self._name))

    def __set__(self, database: Database, value: T) -> None:
        database.write_fact(self._name, value)
