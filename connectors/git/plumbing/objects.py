"""The blobs that git has stored, read through one process."""

import os
import subprocess
from contextlib import suppress
from threading import RLock
from typing import NamedTuple

from connectors.git.plumbing.command import Git
from connectors.git.sized_cache import Recent

MAX_TEXT_BYTES = 4 * 2**20
SNIFFED_BYTES = 8_000
"""Git calls a file binary if this much of it holds a NUL."""

KEPT_BYTES = 2**21


class Content(NamedTuple):
    """`data` is None for a file that cannot be had, and for a `large` one, of which only the `start` is kept."""

    data: bytes | None
    binary: bool = False
    large: bool = False
    start: bytes = b""

    @classmethod
    def too_large(cls, start: bytes) -> "Content":
        return cls(None, sniffed(start).binary, True, start[:SNIFFED_BYTES])


MISSING = Content(None)


def sniffed(data: bytes) -> Content:
    return Content(data, b"\0" in data[:SNIFFED_BYTES])


class Objects:
    """The process lives until the last `with` block ends. Worktrees that are read side by side may share one.

    The latest blobs are kept, since every save of a file is compared with the same base.
    """

    def __init__(self, git: Git) -> None:
        self._git = git
        self._users = 0
        self._lock = RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._recent = Recent[str, Content](KEPT_BYTES)

    def __enter__(self) -> "Objects":
        with self._lock:
            self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users <= 0:
                self._stop()

    def get(self, blob: str) -> Content:
        with self._lock:
            if known := self._recent.get(blob):
                return known
            # What a partial clone lacks may be there next time.
            if (content := self._read(blob)) is not MISSING:
                self._recent.add(blob, content, len(blob) + len(content.data or content.start))
            return content

    def _read(self, blob: str) -> Content:
        self._process = self._process or self._git.start("cat-file", "--batch")
        requests = self._process.stdin
        answers = self._process.stdout
        assert requests and answers
        with suppress(BrokenPipeError):
            requests.write(os.fsencode(blob) + b"\n")
            requests.flush()
        header = answers.readline().split()
        if len(header) != 3 or header[-1] == b"missing":
            # Some gits exit at an object that a partial clone lacks.
            self._stop()
            return MISSING
        if (size := int(header[2])) > MAX_TEXT_BYTES:
            start = answers.read(SNIFFED_BYTES)
            self._stop()
            return Content.too_large(start)
        if len(data := answers.read(size + 1)) <= size:
            self._stop()
            return MISSING
        return sniffed(data[:-1])

    def _stop(self) -> None:
        process = self._process
        self._process = None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()
