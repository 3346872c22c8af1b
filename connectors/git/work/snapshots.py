"""Makes a commit of all that is in a worktree, in a sandbox, so that git can merge uncommitted work too."""

import os
from collections.abc import Collection, Iterator

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.raw_diff import Version
from connectors.git.plumbing.sandbox import Draft
from connectors.git.work.reader import Reader


class Snapshot:
    """Once its draft has been committed, `unjudged` holds the paths for which it has only a stand-in.

    A large file is copied only if it is `wanted`.
    """

    def __init__(self, reader: Reader, wanted: Collection[str]) -> None:
        self._reader = reader
        self._wanted = wanted
        self.unjudged: set[str] = set()

    def draft(self) -> Draft:
        reader = self._reader
        if reader.head and reader.has_merged_base:
            return Draft([reader.head], reader.git.lines("rev-parse", f"{reader.base}^{{tree}}")[0], self._edits())
        # The entries are changes from the base, which as a parent of the head's own changes no merge.
        return Draft([reader.base, reader.head] if reader.head else [], None, self._edits())

    def _edits(self) -> Iterator[bytes]:
        entries = self._reader.listing.entries
        stored = {old.blob for old, _ in entries.values() if old}
        yield from (b"D %s\n" % quoted(path) for path, (_, new) in entries.items() if not new)
        with self._reader.contents:
            for path, (_, new) in entries.items():
                if new and new.on_disk and new.blob not in stored:
                    data = self._data(new)
                    yield b"M %s inline %s\ndata %d\n" % (new.mode.encode(), quoted(path), len(data))
                    yield data
                    yield b"\n"
                elif new:
                    yield b"M %s %s %s\n" % (new.mode.encode(), new.blob.encode(), quoted(path))

    def _data(self, version: Version) -> bytes:
        contents = self._reader.contents
        data = contents.whole(version) if version.path in self._wanted else contents.get(version).data
        if data is None or not contents.is_verified(version):
            self.unjudged.add(as_text(version.path))
            return b"\0" + version.blob.encode()
        return data


def quoted(path: str) -> bytes:
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
