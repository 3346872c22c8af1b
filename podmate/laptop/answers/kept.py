"""An answer that was kept, for as long as nothing that it came from has changed. It imports nothing that takes time."""

import marshal
import os
import sys
import time

from connectors.files.own_folder import home
from connectors.files.stamps import Packed, still_hold
from connectors.nearby.verdicts import stored_verdicts
from podmate.laptop.answers.question import Question, own_account

Answer = tuple[int, list[tuple[int, bytes, bytes]]]
"""The exit code, and each line's file descriptor, its bytes, and its bytes for a terminal."""

Kept = tuple[Answer, float, float, Packed, dict[str, list[str]]]
"""With the times between which it holds, the stamps of its inputs, and the verdicts that it read in each store."""


def path_for(question: Question) -> str:
    return os.path.join(home(), "answers", question.key)


def kept_answer(question: Question) -> Answer | None:
    try:
        with open(path_for(question), "rb", buffering=0) as file:
            if not is_private(os.fstat(file.fileno())):
                return None
            kept: Kept = marshal.loads(file.read())
        answer, since, until, stamps, verdicts = kept
        is_current = (
            still_hold(stamps)
            and all(stored_verdicts(store) == read for store, read in verdicts.items())
            and since <= time.time() < until
        )
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return answer if is_current else None


def is_private(status: os.stat_result) -> bool:
    return status.st_uid == own_account() and not status.st_mode & 0o077


def printed(answer: Answer) -> bool:
    """False if that takes the command line's own printing, which also knows what to say of a failure."""
    if any(stream is None or stream.encoding != "utf-8" for stream in (sys.stdout, sys.stderr)):
        return False
    is_terminal = {number: os.isatty(number) for number in (1, 2)}
    runs: list[tuple[int, bytearray]] = []
    for number, plain, styled in answer[1]:
        if not runs or runs[-1][0] != number:
            runs.append((number, bytearray()))
        runs[-1][1].extend(styled if is_terminal[number] else plain)
    try:
        for number, data in runs:
            while data:
                del data[: os.write(number, data)]
    except OSError:
        return False
    return True
