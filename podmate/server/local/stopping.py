"""Turns the first Ctrl-C, SIGTERM or SIGHUP into one exception, which is never lost and never cuts clean-up short."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import FrameType

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stopped(SystemExit):
    """Asked to stop. asyncio lets this kind through, where it would keep another in whichever task was running."""


@dataclass
class _Request:
    holds: int = 0
    is_waiting: bool = False


_request = _Request()


@contextmanager
def until_stopped() -> Iterator[None]:
    """Raises `Stopped` in the block at the first signal, and ignores the rest."""
    report = sys.unraisablehook

    def raise_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finaliser, a weak reference's callback or a fork hook."""
        if isinstance(lost.exc_value, Stopped):
            signal.signal(signal.SIGALRM, _stop)
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        else:
            report(lost)

    for ending in _ENDINGS:
        # `nohup` has asked for SIGHUP to be ignored.
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, _stop)
    sys.unraisablehook = raise_again
    try:
        with suppress(Stopped):
            yield
    finally:
        sys.unraisablehook = report


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A request to stop waits for the end of the block, so that no child is left half started or half stopped."""
    _request.holds += 1
    try:
        yield
    finally:
        _request.holds -= 1
        if _request.is_waiting:
            _stop()


def _stop(number: int = 0, frame: FrameType | None = None) -> None:
    _request.is_waiting = _request.holds > 0
    if not _request.is_waiting:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        raise Stopped
