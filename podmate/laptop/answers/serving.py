"""The part of `podmate watch` that does checks: when it is asked, and again once the work has changed and settled.

The second only saves time. Whoever finds that answer still compares its stamps.
"""

import gc
import logging
import marshal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from podmate.laptop.answers.asking import ANSWER_SECONDS, SOCKET, START_SECONDS, STARTED, open_channel, received
from podmate.laptop.answers.keeping import Keeper, is_code_current
from podmate.laptop.answers.kept import Answer, kept_answer
from podmate.laptop.answers.question import Question, own_setting
from podmate.laptop.background import Background, Worktrees

log = logging.getLogger(__name__)

RECENT_SECONDS = 900
MOST_RECENT = 5
SETTLE_SECONDS = 0.2
"""Cards come first, and one save is often followed by another."""

REST_SHARE = 3
"""A check that no one waits for is followed by this many times its own duration of rest."""

DECLINE_SHARE = 60
"""After a check that failed or was slow, they are left to the command for this many times its duration."""


class _Declined(Exception):
    pass


@contextmanager
def serving_checks(folder: Path, background: Background) -> Iterator[None]:
    """For whoever holds the watch's lock. Where no socket can be made, `check` does its own work."""
    path = folder / SOCKET
    try:
        path.unlink(missing_ok=True)
        listener = socket.socket(fileno=open_channel(str(folder), listens=True).detach())
    except OSError:
        listener = None
    if listener:
        checks = _Checks(background.stop)
        background.start(lambda: checks.listen(listener))
        background.follow(checks.renew, RECENT_SECONDS)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


class _Checks:
    def __init__(self, stop: Event) -> None:
        self._stop = stop
        self._setting = own_setting()
        self._working = Lock()
        self._recent: dict[str, tuple[Question, float]] = {}
        self._declines_until = 0.0

    def listen(self, listener: socket.socket) -> None:
        with listener:
            listener.settimeout(1)
            while not self._stop.is_set():
                try:
                    Thread(target=self._serve, args=[listener.accept()[0]], daemon=True).start()
                except TimeoutError:
                    continue
                except OSError:
                    self._stop.wait(1)

    def renew(self, _: Worktrees) -> None:
        """The answers that were asked for lately, the latest first."""
        if not self._recent or self._stop.wait(SETTLE_SECONDS):
            return
        started = time.monotonic()
        for question, asked_at in reversed(self._recent.copy().values()):
            if started - asked_at < RECENT_SECONDS and not self._stop.is_set():
                with self._working, _quietly():
                    self._answer(question, is_awaited=False)
        self._stop.wait(REST_SHARE * (time.monotonic() - started))

    def _serve(self, channel: socket.socket) -> None:
        with _quietly(), channel:
            channel.settimeout(START_SECONDS)
            key, (folder, local, as_json, _) = received(channel)
            question = Question(folder, local, as_json, self._setting)
            # With other variables, another git or another release, the answer here could differ.
            if question.key != key or not self._working.acquire(timeout=START_SECONDS * 2 / 3):
                raise _Declined
            try:
                others = [item for item in self._recent.items() if item[0] != key]
                self._recent = dict([*others, (key, (question, time.monotonic()))][-MOST_RECENT:])
                channel.sendall(STARTED)
                channel.sendall(marshal.dumps(self._answer(question, is_awaited=True)))
            finally:
                self._working.release()

    def _answer(self, question: Question, is_awaited: bool) -> Answer:
        if answer := kept_answer(question):
            return answer
        started = time.monotonic()
        if started < self._declines_until or not is_code_current():
            raise _Declined
        keeper = Keeper(question)
        if not (is_awaited or keeper.can_keep):
            raise _Declined
        answer = _checked(question, keeper)
        spent = time.monotonic() - started
        # The trouble may be this process's alone, as when Ctrl-C ends its gits.
        is_doubtful = keeper.has_git_failed or self._stop.is_set() or not is_code_current()
        if is_doubtful or spent > ANSWER_SECONDS / 2:
            self._declines_until = time.monotonic() + DECLINE_SHARE * spent
        if is_doubtful:
            raise _Declined
        return answer


def _checked(question: Question, keeper: Keeper) -> Answer:
    """A watch that is never asked loads none of this."""
    from connectors.git.history.rebasing import forget_rebases
    from podmate.laptop.comparing.check import check
    from podmate.laptop.comparing.naming import named
    from podmate.laptop.comparing.pushed import MANY_BRANCHES, Scope
    from podmate.laptop.comparing.report import report

    def decline_if_slow(branches: int) -> None:
        if branches > MANY_BRANCHES:
            raise _Declined

    forget_rebases()
    chosen = named((), Path(question.folder))
    checked = check(chosen, None if question.local else Scope(everything=True, on_reading=decline_if_slow))
    said = report(checked, chosen, not question.local, question.as_json)
    keeper.keep(chosen, checked, said)
    return said.code, said.lines.as_bytes()


@contextmanager
def _quietly() -> Iterator[None]:
    """The command meets the same trouble when it does the work itself, and says so there."""
    try:
        yield
    except Exception:
        log.debug("A check was left to the command", exc_info=True)
    # Readers refer to themselves, and their temporary folders last as long as they do.
    gc.collect()
