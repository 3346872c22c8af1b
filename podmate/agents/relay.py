"""The sidecar's part in the hooks: it keeps their cache, and passes on the research that they hand over."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain, permutations
from pathlib import Path
from threading import Event

from connectors.client import RETRY_SECONDS, Client
from connectors.hooks import research
from connectors.hooks.cache import STALE_SECONDS, TOLD_SECONDS, Cache
from connectors.hooks.findings import Neighbour
from connectors.hooks.places import folded
from connectors.moved_home import remember
from podmate.agents import pod_cache
from podmate.agents.beside import left_out_of, seen_from
from podmate.joined import Joined
from schemas.api import ObservationRequest
from schemas.errors import PodmateError
from schemas.neighbours import Neighbourhood
from schemas.work import Work
from streams.rules.collisions import between
from streams.rules.reviews import Reviews
from streams.rules.workspace import Workspace

BEAT_SECONDS = STALE_SECONDS / 4


class Relay:
    """Each of `jobs` needs a thread. Trouble with the cache is told once, and never stops the sidecar."""

    def __init__(
        self,
        joined: Joined,
        client: Client,
        on_notice: Callable[[str], None],
        on_resumed: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_resumed` hears that the member's pause has ended, on whichever device that was asked for."""
        self.on_resumed, self._paused = on_resumed, False
        self.joined, self.client, self.on_notice, self.stop = joined, client, on_notice, Event()
        self.jobs = (lambda: self._keep(self._local), lambda: self._keep(self._remote), self._research)
        self._work: dict[Path, Work | None] = {}
        self._wake, self._complained = Event(), False
        self._inlet: dict[str, object] | None = None
        remember()

    def offer(self, worktrees: dict[Path, Work | None]) -> None:
        self._work = dict(worktrees)
        self._wake.set()

    def close(self) -> None:
        """From now on the hooks read the worktrees for themselves, and have teammates' work as it was last known."""
        self.stop.set()
        with suppress(sqlite3.Error, OSError), closing(Cache(str(self.joined.folder))) as cache, cache.writing() as db:
            db.execute("DELETE FROM local")
            db.execute("DELETE FROM facts WHERE name IN ('local', 'remote', 'research')")

    def _keep(self, job: Callable[[Cache], None]) -> None:
        while not self.stop.is_set():
            cache = None
            try:
                with closing(cache := Cache(str(self.joined.folder), wait_seconds=10)):
                    job(cache)
            except (sqlite3.Error, OSError) as error:
                if not (cache and cache.discard_if_damaged(error)) and not self._complained:
                    self._complained = True
                    self.on_notice(f"Cannot keep the hooks' cache in {self.joined.folder} ({error}). Still trying.")
            self.stop.wait(RETRY_SECONDS)

    def _is_kept(self, cache: Cache) -> bool:
        return not self.stop.is_set() and cache.is_current()

    def _local(self, cache: Cache) -> None:
        """The worktrees' views of each other need no server."""
        known: dict[Path, Workspace] = {}
        views: dict[tuple[Path, Path], dict[str, Neighbour]] = {}
        with cache.writing() as db:
            db.execute("DELETE FROM local")
            db.execute("DELETE FROM facts WHERE name = 'local' OR name LIKE 'viewer %'")
            db.execute("DELETE FROM told WHERE at < ?", (time.time() - TOLD_SECONDS,))
        while self._is_kept(cache):
            self._wake.clear()
            offered, member = self._work, self.joined.link.membership.member
            ids = {root: f"{member}/{self.joined.workspace(root)}" for root in offered}
            now = {root: Workspace(ids[root], member, work) for root, work in offered.items() if work}
            changed = {root for root in now.keys() | known.keys() if now.get(root) != known.get(root)}
            known = {root: now[root] if root in changed else known[root] for root in now}
            pairs = [pair for pair in {*permutations(known, 2), *views} if not changed.isdisjoint(pair)]
            updated = {pair: _view(known, *pair, views.get(pair)) for pair in pairs}
            with cache.writing() as db:
                for pair, view in updated.items():
                    _store_view(db, *pair, views.pop(pair, {}), view)
                views |= {pair: view for pair, view in updated.items() if known.keys() >= {*pair}}
                for root in changed:
                    own = known[root].work.checkout if root in known else None
                    cache.put(f"viewer {root}", own and pod_cache.viewer(ids[root], own))
                    if own:
                        cache.put("marks", own.repo.marks)
                cache.put("workspaces", [*ids.values()])
                cache.put("whole", all(work and not left_out_of(work.checkout) for work in offered.values()))
                cache.put("research", self._inlet)
                cache.put("local", 0 if self.stop.is_set() else time.time())
            self._wake.wait(BEAT_SECONDS)

    def _remote(self, cache: Cache) -> None:
        """Returns when the connection ends. The sender says when the server is away."""
        try:
            with suppress(PodmateError):
                parts = self.client.neighbourhood()
                # What was last known stays until all of its successor is here.
                first = pod_cache.whole(parts)
                for part in chain([first], parts) if first else ():
                    if part.complete:
                        self._follow_pause(part)
                    with cache.writing():
                        if not self._is_kept(cache):
                            return
                        pod_cache.store(cache, part, self.joined.link.membership, is_all=part is first)
                        cache.put("remote", time.time())
        finally:
            cache.put("remote", 0)

    def _follow_pause(self, part: Neighbourhood) -> None:
        was, member = self._paused, self.joined.link.membership.member
        self._paused = any(one.member == member and one.why == "paused" for one in part.unseen)
        if was and not self._paused:
            self.on_resumed()

    def _research(self) -> None:
        try:
            listener, secret = research.receiver()
        except OSError as error:
            self.on_notice(f"Coding agents' research cannot be received ({error.strerror}), so it is not shared.")
            return
        with listener:
            self._inlet = {"port": listener.getsockname()[1], "secret": secret}
            self._wake.set()
            for topic, address in research.received(listener, secret, self.stop):
                from streams.vision import privacy

                # Research that cannot be sent now is not worth sending later.
                with suppress(PodmateError):
                    observation = privacy.research(topic, address)
                    if observation.mode != "other" and not (self._paused or self.joined.pause.holds_back()):
                        self.client.observe(ObservationRequest(observation, origin="agent"))


def _view(
    known: dict[Path, Workspace], viewer: Path, other: Path, before: dict[str, Neighbour] | None
) -> dict[str, Neighbour]:
    """By each name of each file. How long work had been there at the first look is not known."""
    if viewer not in known or other not in known:
        return {}
    ours, theirs = known[viewer], known[other]
    collisions = between(ours, theirs, Reviews([ours, theirs]))
    since = "" if before is None else str(time.time_ns())
    return {
        name: one._replace(since=before[name].since if before and name in before else since)
        for one in seen_from(ours, theirs, str(other), collisions)
        for name in one.names
    }


def _store_view(
    db: sqlite3.Connection, viewer: Path, other: Path, before: dict[str, Neighbour], after: dict[str, Neighbour]
) -> None:
    pair = folded(str(viewer)), folded(str(other))
    gone = [(*pair, name) for name in before.keys() - after.keys()]
    db.executemany("DELETE FROM local WHERE viewer = ? AND workspace = ? AND path = ?", gone)
    rows = [(*pair, name, json.dumps(one)) for name, one in after.items() if before.get(name) != one]
    db.executemany("REPLACE INTO local (viewer, workspace, path, value) VALUES (?, ?, ?, ?)", rows)
