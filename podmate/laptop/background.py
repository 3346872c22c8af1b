"""The jobs that run beside a sidecar, each in its own thread."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event, Thread

from connectors.git.plumbing.repository import worktrees
from connectors.pushed.fetching import fetch
from podmate.terminal import warn
from schemas.domain.work import Work
from schemas.errors import PodmateError

Worktrees = Mapping[Path, Work | None]


class Background:
    """A job that fails sets `stop`, and is in `failures`."""

    def __init__(self, stop: Event) -> None:
        self.stop = stop
        self.failures = list[Exception]()
        self._latest: Worktrees | None = None
        self._waiting = list[Event]()

    def start(self, job: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                job()
            except Exception as error:
                self.failures.append(error)
                self.stop.set()

        Thread(target=guarded, daemon=True).start()

    def offer(self, latest: Worktrees) -> None:
        self._latest = dict(latest)
        for wake in self._waiting:
            wake.set()

    def follow(self, take: Callable[[Worktrees], None], seconds: float) -> None:
        """Gives `take` the latest work whenever it changes, and this often besides. So it never holds up a save."""
        self._waiting.append(wake := Event())

        def step() -> None:
            wake.clear()
            if self._latest is not None:
                take(self._latest)

        self.start(lambda: self._repeat(step, lambda: wake.wait(seconds)))

    def fetch_every(self, seconds: float, common_dir: Path, folder: Path) -> None:
        def step() -> None:
            fetch(next(iter(worktrees(common_dir)), common_dir), folder, in_background=True)

        self.start(lambda: self._repeat(step, lambda: self.stop.wait(seconds)))

    def _repeat(self, step: Callable[[], None], rest: Callable[[], object]) -> None:
        """The same trouble is said once."""
        said = ""
        while not self.stop.is_set():
            try:
                step()
                said = ""
            except PodmateError as error:
                if str(error) != said:
                    warn(f"{error} Still trying.")
                said = str(error)
            rest()
