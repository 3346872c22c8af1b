"""Runs a step of starting up in a brief process. `podmate up` then stays small, without the libraries that it loads."""

import multiprocessing
import threading
from collections.abc import Callable
from typing import TypeVar, cast

from schemas.errors import PodmateError

T = TypeVar("T")


def apart(step: Callable[[], T]) -> T:
    # A process with threads cannot be forked safely.
    if threading.active_count() > 1:
        return step()
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)

    def run() -> None:
        try:
            theirs.send((step(), None))
        except (PodmateError, OSError) as error:
            theirs.send((None, error))

    process = context.Process(target=run)
    with ours:
        with theirs:
            process.start()
        try:
            result, error = ours.recv()
        except EOFError:
            raise PodmateError("A step of starting the server stopped without a result.") from None
        finally:
            process.kill()
            process.join()
    if error:
        raise error
    return cast(T, result)
