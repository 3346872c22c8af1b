"""Reads screens in a process of its own, which gives way to all others and ends when no one shares a screen.

A reading fills a core for most of a second, and its models take more memory than the rest of a worker.
"""

import os
import pickle
import select
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from schemas.errors import PodmateError
from streams.model_calls import model_calls
from streams.vision.reading import Reading

if TYPE_CHECKING:
    from PIL.Image import Image

IDLE_SECONDS = 300
NICENESS = 10


class ReaderApart:
    """For one thread at a time."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(idle_seconds)]
        self.process: subprocess.Popen[bytes] | None = None

    def read(self, picture: "Image") -> Reading:
        model_calls["ocr"] += 1
        # It may have ended for want of work.
        answer = (self.process and self._ask(self.process, picture)) or self._ask(self._start(), picture)
        if not isinstance(answer, Reading):
            raise PodmateError(answer or "the reader's process stopped")
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, start_new_session=True)
        return self.process

    def _ask(self, process: subprocess.Popen[bytes], picture: "Image") -> Reading | str | None:
        assert process.stdin and process.stdout
        try:
            pickle.dump(picture, process.stdin)
            process.stdin.flush()
            answer: Reading | str = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.process = None
            with suppress(OSError), process:
                process.kill()
            return None
        return answer


def _serve(idle_seconds: float) -> None:
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    has_given_way = False
    while select.select([sys.stdin], [], [], idle_seconds)[0] and sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(_read(pickle.load(sys.stdin.buffer)), answers)
        answers.flush()
        # Not before the first, which loads the models: on a busy machine, that would take minutes.
        if not has_given_way:
            has_given_way = True
            _give_way()


def _read(picture: "Image") -> Reading | str:
    try:
        from streams.vision.ocr.reader import read_screen

        return read_screen(picture)
    except Exception as error:
        # Another's message could quote what was on the screen.
        return str(error) if isinstance(error, PodmateError) else type(error).__name__


def _give_way() -> None:
    os.nice(NICENESS)
    # Linux may share out time between sessions first, and this process is alone in its own.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError):
        _serve(float(sys.argv[1]))
