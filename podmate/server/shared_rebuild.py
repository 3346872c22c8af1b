"""This machine's part in a rebuild: the command's own process, and the further ones that it starts.

Run as a module, it is one of those further processes.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

from podmate.server.backend import Backend, run
from projections.rebuild.claims import Claims
from projections.rebuild.run import Rebuilt, share
from schemas.errors import PodmateError
from schemas.topics import EVENTS

MOST_PROCESSES = 8
RECORDS_PER_PROCESS = 25_000
"""Fewer are folded in about the time that a process takes to start."""


async def take_part(backend: Backend, processes: int | None, join: bool) -> Rebuilt:
    """Begins a rebuild, unless it is to `join` one."""
    claims = Claims(backend.access.db)
    sizes = await backend.kafka.ends(EVENTS)
    if not join:
        await claims.begin(sizes)
    elif not await claims.is_under_way():
        raise PodmateError("No rebuild is under way: start one with `podmate rebuild`.")
    with _further(min(processes or worth_starting(sizes, _cores()), len(sizes)) - 1):
        return await _work(backend)


def worth_starting(sizes: list[int], cores: int) -> int:
    """One process has the longest partition to itself, and the others share the rest."""
    further = min((sum(sizes) - max(sizes)) // RECORDS_PER_PROCESS, sum(map(bool, sizes)) - 1)
    return min(1 + max(further, 0), cores, MOST_PROCESSES)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


async def _work(backend: Backend) -> Rebuilt:
    # Folding makes a great many objects, and next to no cycles.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    return await share(backend.db, backend.kafka, Claims(backend.access.db))


@contextmanager
def _further(count: int) -> Iterator[None]:
    """Each ends when its input closes, so none outlives this process, even if it is killed."""
    command = sys.executable, "-P", "-m", __name__
    started: list[subprocess.Popen[bytes]] = []
    try:
        # In sessions of their own, or each would answer Ctrl-C too.
        started += (subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) for _ in range(count))
        yield
    finally:
        for process in started:
            process.kill()
            process.communicate()


def _end_with_the_command() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with_the_command, daemon=True).start()
    # The command takes over what is left, and if it meets the same trouble it says so once.
    with suppress(PodmateError):
        run(_work)
