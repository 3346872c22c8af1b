"""`podmate watch --all`: one process for every joined repository, as they come and go. It is what runs at login."""

import logging
import time
from threading import Event, Thread

from filelock import Timeout

from connectors.gateway.client import SignedOut
from connectors.gateway.links import Link, Links
from podmate.laptop.card_display import Showing
from podmate.laptop.joined import Joined, all_lock
from podmate.laptop.watch import watch
from podmate.laptop.watch_lock import AlreadyWatched
from podmate.terminal import warn
from schemas.errors import PodmateError

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
RETRY_SECONDS = 30


class _Watcher(Thread):
    """One repository's trouble stops no other. It is said once, and tried again later."""

    def __init__(self, joined: Joined, how: Showing, fetch_seconds: float | None, problem: str = "") -> None:
        super().__init__()
        self.joined = joined
        self.how = how
        self.fetch_seconds = fetch_seconds
        self.problem = problem
        self.stop = Event()
        self.retry_at = 0.0

    def run(self) -> None:
        try:
            watch(self.joined, self.stop, self.how, self.fetch_seconds)
        except Exception as error:
            if str(error) != self.problem:
                warn(f"{self.joined.common_dir}: {error}")
                if not isinstance(error, PodmateError | OSError):
                    log.exception("Unexpected failure")
            rest = (
                0 if isinstance(error, AlreadyWatched) else RETRY_SECONDS * (120 if isinstance(error, SignedOut) else 1)
            )
            self.problem = str(error)
            self.retry_at = time.monotonic() + rest

    def is_due(self) -> bool:
        return not self.is_alive() and time.monotonic() >= self.retry_at


def watch_all(links: Links, stop: Event, how: Showing, fetch_seconds: float | None) -> None:
    links.home.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        lock = all_lock(links).acquire(LOOK_SECONDS)
    except Timeout:
        raise PodmateError("`podmate watch --all` is already running on this machine.") from None
    watchers: dict[Link, _Watcher] = {}
    told = set[str]()
    with lock:
        if not any(links.survey()):
            warn("No repository has joined a pod yet. Each is watched as soon as it has.")
        try:
            while not stop.is_set():
                readable, damaged = links.survey()
                for problem in {*damaged.values()} - told:
                    warn(problem)
                told = {*damaged.values()}
                linked = [Joined(link, links) for link in readable]
                for link in watchers.keys() - {*readable}:
                    # A damaged link's watcher has the only token left with which a pause can reach the server.
                    if watchers[link].joined.folder not in damaged:
                        watchers.pop(link).stop.set()
                for joined in linked:
                    last = watchers.get(joined.link)
                    if (last is None or last.is_due()) and not joined.lock.is_asked_to_stop():
                        watchers[joined.link] = _Watcher(joined, how, fetch_seconds, last.problem if last else "")
                        watchers[joined.link].start()
                stop.wait(LOOK_SECONDS)
        finally:
            for watcher in watchers.values():
                watcher.stop.set()
            for watcher in watchers.values():
                watcher.join()
