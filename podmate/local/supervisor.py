"""Starts child processes, restarts those that die, and leaves none behind."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from podmate.settings import Process
from podmate.terminal import warn
from schemas.errors import PodmateError

START_SECONDS = 180
STOP_SECONDS = 20
STEADY_SECONDS = 30
MAX_LOG_BYTES = 10 * 2**20

_PR_SET_PDEATHSIG = 1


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


def die_with_parent() -> None:
    """For `preexec_fn`. Linux can end a child even when its parent is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def identity(pid: int) -> Process:
    try:
        return Process(pid, psutil.Process(pid).create_time())
    except psutil.Error:
        return Process(pid, 0)


def is_alive(process: Process) -> bool:
    return process.started > 0 and abs(identity(process.pid).started - process.started) < 1


def end_leftovers(processes: Iterable[Process]) -> None:
    """The children of an earlier run that was killed still hold the data folder."""
    with suppress(psutil.Error):
        left = [psutil.Process(process.pid) for process in processes if is_alive(process)]
        for process in left:
            process.terminate()
        for process in psutil.wait_procs(left, timeout=STOP_SECONDS)[1]:
            process.kill()


class Supervisor:
    def __init__(self, logs: Path, on_change: Callable[[dict[str, Process]], None]) -> None:
        self.logs, self.on_change = logs, on_change
        self.groups: list[Sequence[Child]] = []
        logs.mkdir(exist_ok=True)

    def start(self, group: Sequence[Child]) -> None:
        """Start these together and wait until all are ready. Groups stop in the reverse order."""
        self.groups.append(group)
        for child in group:
            child.before()
            self._spawn(child)
        deadline, waiting = time.monotonic() + START_SECONDS, group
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
        for child in (child for group in self.groups for child in group):
            if child.restart_at is None and child.process and (code := child.process.poll()) is not None:
                child.delay = 0 if now - child.started_at > STEADY_SECONDS else min(2 * child.delay or 0.25, 5)
                child.restart_at = now + child.delay
                warn(f"{child.name} stopped with code {code}, and is being restarted. Its log is {self._log(child)}")
            if child.restart_at is not None and now >= child.restart_at:
                self._spawn(child)

    def stop(self) -> None:
        while self.groups:
            processes = [child.process for child in self.groups.pop() if child.process]
            for process in processes:
                process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            for process in processes:
                try:
                    process.wait(max(deadline - time.monotonic(), 0))
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()

    def _log(self, child: Child) -> Path:
        return self.logs / f"{child.name}.log"

    def _spawn(self, child: Child) -> None:
        log = self._log(child)
        if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
            log.replace(log.with_suffix(".old.log"))
        with log.open("ab") as output:
            # In its own session, so that Ctrl-C reaches only us and the servers outlive their clients.
            child.process = subprocess.Popen(
                child.command,
                cwd=child.folder,
                env=os.environ | child.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )
        child.started_at, child.restart_at = time.monotonic(), None
        children = (child for group in self.groups for child in group)
        self.on_change({child.name: identity(child.process.pid) for child in children if child.process})
