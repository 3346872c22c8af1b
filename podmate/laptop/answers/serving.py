"""The part of `podmate watch` that does checks: when it is asked, and again once the work has changed and settled.

The second only saves time. Whoever finds that answer still compares its stamps.
"""

import logging
import marshal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING

from connectors.git.plumbing.command import GitFailed
from podmate.laptop.answers.asking import ANSWER_SECONDS, SOCKET, START_SECONDS, STARTED, open_channel, received
from podmate.laptop.answers.keeping import is_code_current
from podmate.laptop.answers.kept import Answer, kept_answer
from podmate.laptop.answers.question import Question, own_setting
from podmate.laptop.background import Background, Worktrees

if TYPE_CHECKING:
    from podmate.laptop.answers.resuming import Resumer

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
        self._resumer: Resumer | None = None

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
                with self._working:
                    with _quietly():
                        self._answer(question, is_awaited=False)
                    self._review()
        with self._working:
            self._review()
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
                # The channel closes first, so that no one waits for the review.
                with _quietly(), channel:
                    channel.sendall(STARTED)
                    channel.sendall(marshal.dumps(self._answer(question, is_awaited=True)))
                self._review()
            finally:
                self._working.release()

    def _answer(self, question: Question, is_awaited: bool) -> Answer:
        if answer := kept_answer(question):
            return answer
        started = time.monotonic()
        if started < self._declines_until or self._is_outdated():
            raise _Declined
        failures = GitFailed.count
        answer = self._checked(question, is_awaited)
        spent = time.monotonic() - started
        # The trouble may be this process's alone, as when Ctrl-C ends its gits.
        is_doubtful = GitFailed.count != failures or self._stop.is_set() or self._is_outdated()
        if is_doubtful or spent > ANSWER_SECONDS / 2:
            self._declines_until = time.monotonic() + DECLINE_SHARE * spent
        if is_doubtful:
            raise _Declined
        return answer

    def _is_outdated(self) -> bool:
        """An answer is kept only by current code, so a series of them needs no further look."""
        return not ((self._resumer and self._resumer.has_kept) or is_code_current())

    def _review(self) -> None:
        if self._resumer:
            self._resumer.review()

    def _checked(self, question: Question, is_awaited: bool) -> Answer:
        """A watch that is never asked loads none of this."""
        from podmate.laptop.answers.resuming import Resumer

        self._resumer = self._resumer or Resumer()
        return self._resumer.answer(question, is_awaited)


@contextmanager
def _quietly() -> Iterator[None]:
    """The command meets the same trouble when it does the work itself, and says so there."""
    try:
        yield
    except Exception:
        log.debug("A check was left to the command", exc_info=True)
