"""The documents of a rebuild: the latest in memory, and the rest in a temporary file, so that memory stays flat."""

import sqlite3
from collections.abc import Iterator

from msgspec import msgpack

from projections.folds.fold import Key
from projections.folds.records import Document
from schemas.errors import PodmateError

IN_MEMORY = 5_000


class RebuildBuffer:
    def __init__(self) -> None:
        self._latest: dict[Key, Document] = {}
        # With no name, SQLite makes a file that is gone when this process is, however it ends.
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE documents (collection TEXT, id TEXT, body BLOB, PRIMARY KEY (collection, id))")

    def get(self, key: Key) -> Document | None:
        if document := self._latest.get(key):
            return document
        if not isinstance(key[1], str):
            # Someone's own document, with the kind of id that Mongo makes up.
            return None
        row = self._db.execute("SELECT body FROM documents WHERE collection = ? AND id = ?", key).fetchone()
        return msgpack.decode(row[0]) if row else None

    def has(self, key: Key) -> bool:
        query = "SELECT 1 FROM documents WHERE collection = ? AND id = ?"
        return key in self._latest or (isinstance(key[1], str) and bool(self._db.execute(query, key).fetchone()))

    def update(self, documents: dict[Key, Document]) -> None:
        self._latest |= documents
        if len(self._latest) > IN_MEMORY:
            self._flush()

    def ids(self, collection: str, at_a_time: int) -> Iterator[list[str]]:
        """In order. Documents that are added meanwhile may be left out."""
        self._flush()
        query = "SELECT id FROM documents WHERE collection = ? AND id > ? ORDER BY id LIMIT ?"
        last = ""
        while ids := [id_ for (id_,) in self._db.execute(query, (collection, last, at_a_time))]:
            yield ids
            last = ids[-1]

    def close(self) -> None:
        self._db.close()

    def _flush(self) -> None:
        rows = ((*key, msgpack.encode(document)) for key, document in self._latest.items())
        try:
            with self._db:
                self._db.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", rows)
        except sqlite3.OperationalError as error:
            fix = "set TMPDIR to a folder with as much room as the database takes"
            raise PodmateError(f"The rebuild could not write its temporary file ({error}): {fix}.") from None
        self._latest.clear()
