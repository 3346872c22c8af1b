"""Keeps the store of nearby work current while `watch` runs, and passes on the research that hooks hand over."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain, permutations
from pathlib import Path
from threading import Event

from connectors.gateway.client import RETRY_SECONDS, Client
from connectors.hooks import research
from connectors.moved_home import remember
from connectors.nearby import pod_updates
from connectors.nearby.findings import Neighbour
from connectors.nearby.store import STALE_SECONDS, Inlet, Nearby
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.worktrees import left_out_of, seen_from
from schemas.domain.work import Work
from schemas.errors import PodmateError
from schemas.http.bodies import ObservationRequest
from schemas.http.neighbours import Neighbourhood
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace

BEAT_SECONDS = STALE_SECONDS / 4


class NearbyUpdater:
    """Each of `jobs` needs a thread. Trouble with the cache is told once, and never stops the sidecar."""

    def __init__(
        self,
        joined: Joined,
        client: Client,
        on_notice: Callable[[str], None],
        on_resumed: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_resumed` hears that the member's pause has ended, on whichever device that was asked for."""
        self.on_resumed = on_resumed
        self._paused = False
        self.joined = joined
        self.client = client
        self.on_notice = on_notice
        self.stop = Event()
        self.jobs = (lambda: self._keep(self._local), lambda: self._keep(self._remote), self._research)
        self._work: dict[Path, Work | None] = {}
        self._wake = Event()
        self._complained = False
        self._inlet: Inlet | None = None
        remember()

    def offer(self, worktrees: dict[Path, Work | None]) -> None:
        self._work = dict(worktrees)
        self._wake.set()

    def close(self) -> None:
        """From now on the hooks read the worktrees for themselves, and have teammates' work as it was last known."""
        self.stop.set()
        with suppress(sqlite3.Error, OSError), closing(Nearby(str(self.joined.folder))) as nearby, nearby.writing():
            nearby.forget_local(with_viewers=False)
            nearby.remote_at = 0
            nearby.inlet = None

    def _keep(self, job: Callable[[Nearby], None]) -> None:
        while not self.stop.is_set():
            nearby = None
            try:
                with closing(nearby := Nearby(str(self.joined.folder), wait_seconds=10)):
                    job(nearby)
            except (sqlite3.Error, OSError) as error:
                if not (nearby and nearby.discard_if_damaged(error)) and not self._complained:
                    self._complained = True
                    self.on_notice(f"Cannot keep the hooks' cache in {self.joined.folder} ({error}). Still trying.")
            self.stop.wait(RETRY_SECONDS)

    def _is_kept(self, nearby: Nearby) -> bool:
        return not self.stop.is_set() and nearby.is_current()

    def _local(self, nearby: Nearby) -> None:
        """The worktrees' views of each other need no server."""
        known: dict[Path, Workspace] = {}
        views: dict[tuple[Path, Path], dict[str, Neighbour]] = {}
        with nearby.writing():
            nearby.forget_local(with_viewers=True)
        while self._is_kept(nearby):
            self._wake.clear()
            offered = self._work
            member = self.joined.link.membership.member
            ids = {root: f"{member}/{self.joined.workspace(root)}" for root in offered}
            now = {root: Workspace(ids[root], member, work) for root, work in offered.items() if work}
            changed = {root for root in now.keys() | known.keys() if now.get(root) != known.get(root)}
            known = {root: now[root] if root in changed else known[root] for root in now}
            pairs = [pair for pair in {*permutations(known, 2), *views} if not changed.isdisjoint(pair)]
            updated = {pair: _view(known, *pair, views.get(pair)) for pair in pairs}
            with nearby.writing():
                for pair, view in updated.items():
                    nearby.update_local(str(pair[0]), str(pair[1]), views.pop(pair, {}), view)
                views |= {pair: view for pair, view in updated.items() if known.keys() >= {*pair}}
                for root in changed:
                    own = known[root].work.checkout if root in known else None
                    nearby.set_viewer(str(root), pod_updates.viewer(ids[root], own) if own else None)
                    if own:
                        nearby.marks = [*own.repo.marks]
                nearby.own_workspaces = [*ids.values()]
                nearby.is_whole = all(work and not left_out_of(work.checkout) for work in offered.values())
                nearby.inlet = self._inlet
                nearby.local_at = 0 if self.stop.is_set() else time.time()
            self._wake.wait(BEAT_SECONDS)

    def _remote(self, nearby: Nearby) -> None:
        """Returns when the connection ends. The sender says when the server is away."""
        try:
            with suppress(PodmateError):
                parts = self.client.neighbourhood()
                # What was last known stays until all of its successor is here.
                first = pod_updates.whole(parts)
                for part in chain([first], parts) if first else ():
                    if part.complete:
                        self._follow_pause(part)
                    with nearby.writing():
                        if not self._is_kept(nearby):
                            return
                        pod_updates.store(nearby, part, self.joined.link.membership, is_all=part is first)
                        nearby.remote_at = time.time()
        finally:
            nearby.remote_at = 0

    def _follow_pause(self, part: Neighbourhood) -> None:
        was = self._paused
        member = self.joined.link.membership.member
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
            self._inlet = Inlet(listener.getsockname()[1], secret)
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
    collisions = between(ours, theirs, Evidence(Reviews([ours, theirs])))
    since = "" if before is None else str(time.time_ns())
    return {
        name: one._replace(since=before[name].since if before and name in before else since)
        for one in seen_from(ours, theirs, str(other), collisions)
        for name in one.names
    }
