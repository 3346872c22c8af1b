"""Starts child processes, restarts those that die, and leaves none behind."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from podmate.server.local.stopping import uninterrupted
from podmate.server.processes import STOP_SECONDS, die_with_parent, identity
from podmate.settings import Process
from podmate.terminal import warn
from schemas.errors import PodmateError

START_SECONDS = 180
STEADY_SECONDS = 30
MAX_LOG_BYTES = 10 * 2**20
# Otherwise glibc keeps a pool of free memory for nearly every thread, and numpy a thread for every core.
_THRIFTY = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}


@dataclass
class Child:
    """`before` runs ahead of its first start. Once it is ready, `set_up` is tried until it returns true."""

    name: str
    command: Sequence[str]
    folder: Path
    env: dict[str, str] = field(repr=False)
    is_ready: Callable[[], bool]
    before: Callable[[], None] = lambda: None
    set_up: Callable[[], bool] = lambda: True
    process: subprocess.Popen[bytes] | None = None
    started_at: float = 0
    restart_at: float | None = None
    delay: float = 0


def _end(children: Sequence[Child]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


class Supervisor:
    def __init__(self, logs: Path, on_change: Callable[[dict[str, Process]], None]) -> None:
        self.logs = logs
        self.on_change = on_change
        self.groups: list[Sequence[Child]] = []
        logs.mkdir(exist_ok=True)

    def start(self, group: Sequence[Child]) -> None:
        """Start these together and wait until all are ready. Groups stop in the reverse order."""
        self.groups.append(group)
        for child in group:
            child.before()
            self._spawn(child)
        deadline = time.monotonic() + START_SECONDS
        waiting = group
        while waiting := [child for child in waiting if not (child.is_ready() and child.set_up())]:
            for child in waiting:
                if child.process and child.process.poll() is not None:
                    last = "".join(self._log(child).read_text(errors="replace").splitlines()[-1:])[:300]
                    raise PodmateError(f"{child.name} stopped while starting ({last}): see {self._log(child)}.")
                if time.monotonic() > deadline:
                    raise PodmateError(f"{child.name} is not ready after {START_SECONDS} s: see {self._log(child)}.")
            time.sleep(0.05)

    def tend(self) -> None:
        """Restart whatever has died, waiting longer each time that it dies young."""
        now = time.monotonic()
        for number, group in enumerate(self.groups):
            for child in group:
                if child.restart_at is None and child.process and (code := child.process.poll()) is not None:
                    self._postpone(child, f"stopped with code {code}")
                needed = (one for earlier in self.groups[:number] for one in earlier)
                if child.restart_at is not None and now >= child.restart_at and all(one.is_ready() for one in needed):
                    try:
                        self._spawn(child)
                    except OSError as error:
                        # If it did start, only the note of its id is missing.
                        if child.restart_at is not None:
                            self._postpone(child, f"could not start in {child.folder} ({error.strerror})")

    def suspend(self, but: str) -> None:
        """Stops all the others, until the next `tend`."""
        for group in reversed(self.groups):
            _end(children := [child for child in group if child.name != but])
            for child in children:
                child.restart_at = 0

    def stop(self) -> None:
        with uninterrupted():
            while self.groups:
                _end(self.groups.pop())

    def _postpone(self, child: Child, what: str) -> None:
        now = time.monotonic()
        child.delay = 0 if now - child.started_at > STEADY_SECONDS else min(2 * child.delay or 0.25, 5)
        child.restart_at = now + child.delay
        warn(f"{child.name} {what}, and is being restarted. Its log is {self._log(child)}")

    def _log(self, child: Child) -> Path:
        return self.logs / f"{child.name}.log"

    def _spawn(self, child: Child) -> None:
        log = self._log(child)
        child.started_at = time.monotonic()
        if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
            log.replace(log.with_suffix(".old.log"))
        with uninterrupted(), log.open("ab") as output:
            # In its own session, so that Ctrl-C reaches only us and the servers outlive their clients.
            child.process = subprocess.Popen(
                child.command,
                cwd=child.folder,
                env=_THRIFTY | os.environ | child.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )
        child.restart_at = None
        children = (child for group in self.groups for child in group)
        self.on_change({child.name: identity(child.process.pid) for child in children if child.process})
