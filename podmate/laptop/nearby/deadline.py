"""Waits only so long for a large repository or a silent server. A hook that overruns is killed, and tells nothing."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread
from typing import TypeVar

from schemas.errors import PodmateError

T = TypeVar("T")

_given_up = Event()


def begin(job: Callable[[], T]) -> Future[T]:
    """Not in an executor, whose threads Python waits for at exit."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def result(future: Future[T], seconds: float, too_late: str) -> T:
    try:
        return future.result(max(seconds, 0))
    except TimeoutError:
        _given_up.set()
        raise PodmateError(too_late) from None


def has_given_up() -> bool:
    return _given_up.is_set()
