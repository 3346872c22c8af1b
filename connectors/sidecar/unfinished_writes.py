"""Tells a file that has been saved from one that is still being written, without making every save wait.

Files are written from start to end, so one that ends as it did before is whole. Any other is given a moment to grow.
"""

import time
from collections.abc import Collection
from os.path import lexists

from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.objects import MISSING
from connectors.git.plumbing.raw_diff import Entry, Version
from connectors.git.work.reader import Reader

ENDING_BYTES = 64
WRITE_PAUSE = 0.03
WRITE_LONGEST = 0.1
"""A log that never stops growing is not waited for."""


class Writes:
    def __init__(self) -> None:
        self._endings: dict[str, bytes | None] = {}
        self._waiting_since = 0.0

    def are_whole(self, reader: Reader, paths: Collection[str], saved_at: float) -> bool:
        """Whether these files were read as they were meant. May block until `WRITE_PAUSE` after they were saved."""
        listed = reader.listing.entries
        contents = reader.contents
        root = reader.location.root
        saved = {entry.new: entry for path in paths if (entry := listed.get(path)) and entry.new and entry.new.on_disk}
        # An editor may move a new file aside before writing it again.
        gone = [path for path in paths if path in self._endings and path not in listed and not lexists(root / path)]
        with contents:
            endings = {new.path: _ending(contents, new) for new in saved}
            if gone or not all(self._ends_as_before(contents, entry, endings[entry.path]) for entry in saved.values()):
                time.sleep(max(saved_at + WRITE_PAUSE - time.monotonic(), 0))
            # A version on disk goes missing when its file changes.
            changed = any(contents.get(new) is MISSING for new in saved) or any(lexists(root / path) for path in gone)
        self._waiting_since = self._waiting_since or time.monotonic()
        if changed and time.monotonic() - self._waiting_since < WRITE_LONGEST:
            return False
        self._waiting_since = 0
        self._endings = {path: self._endings.get(path) for path in listed} | endings
        return True

    def _ends_as_before(self, contents: Contents, entry: Entry, ending: bytes) -> bool:
        return ending == (self._endings.get(entry.path) or (entry.old and _ending(contents, entry.old)) or None)


def _ending(contents: Contents, version: Version) -> bytes:
    return (contents.get(version).data or b"")[-ENDING_BYTES:]
