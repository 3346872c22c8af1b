"""Tells a process from a later one with its id, and sees that children do not outlive their parent."""

import ctypes
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil

from podmate.settings import Process

STOP_SECONDS = 20

_PR_SET_PDEATHSIG = 1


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
