"""Threads for a command that is over in a moment, of which importing `concurrent.futures` would take a thirtieth."""

import os
from collections.abc import Callable, Sequence
from threading import Thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def started(job: Callable[[], R]) -> Callable[[], R]:
    """Calling what this returns waits for the job, and gives its result or raises its error."""
    results, errors = list[R](), list[BaseException]()

    def run() -> None:
        try:
            results.append(job())
        except BaseException as error:
            errors.append(error)

    def result() -> R:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    (thread := Thread(target=run, daemon=True)).start()
    return result


def side_by_side(job: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """For jobs that mostly wait for a process. The results are in the order of the items."""
    # Each thread takes the next item when it is free.
    places = iter(range(len(items)))
    count = min(len(items), (os.cpu_count() or 1) + 4)
    shares = [started(lambda: {place: job(items[place]) for place in places}) for _ in range(count)]
    results = {place: result for share in shares for place, result in share().items()}
    return [results[place] for place in range(len(items))]
