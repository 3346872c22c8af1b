"""Jobs that are done again and again in threads of their own, so that the editor never waits for one."""

import sqlite3
import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from schemas.errors import PodmateError

SLOW_SECONDS = 30
REST_SECONDS = 1


class Rounds:
    """Whatever goes wrong in a job is told once, in its thread, and the job is tried again."""

    def __init__(self, on_trouble: Callable[[str], None]) -> None:
        self.stop = Event()
        self._on_trouble = on_trouble
        self._told = set[str]()
        self._due = list[Event]()

    def keep(self, job: Callable[[], None]) -> None:
        """Starts it again as soon as it ends."""
        Thread(target=self._keep, args=(job,), daemon=True).start()

    def when_asked(self, job: Callable[[], None]) -> None:
        """Does it after `ask`, and otherwise every `SLOW_SECONDS`."""
        self._due.append(is_due := Event())
        self.keep(partial(self._round, job, is_due))

    def ask(self) -> None:
        for is_due in self._due:
            is_due.set()

    def close(self) -> None:
        self.stop.set()
        self.ask()

    def _keep(self, job: Callable[[], None]) -> None:
        while not self.stop.is_set():
            try:
                job()
            except Exception as error:
                is_expected = isinstance(error, PodmateError | OSError | sqlite3.Error)
                if (trouble := str(error) if is_expected else repr(error)) not in self._told:
                    self._told.add(trouble)
                    self._on_trouble(trouble)
                self.stop.wait(2 * REST_SECONDS)

    def _round(self, job: Callable[[], None], is_due: Event) -> None:
        is_due.wait(SLOW_SECONDS)
        if self.stop.is_set():
            return
        is_due.clear()
        started = time.monotonic()
        job()
        # However busy the team, a large repository is not read without a break.
        self.stop.wait(max(REST_SECONDS, time.monotonic() - started))
