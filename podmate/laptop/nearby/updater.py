"""Keeps the worktrees' views of each other current in the store of nearby work, while `watch` runs."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import permutations
from pathlib import Path
from threading import Event
from typing import Protocol

from connectors.gateway.client import RETRY_SECONDS
from connectors.moved_home import remember
from connectors.nearby import pod_updates
from connectors.nearby.findings import Neighbour
from connectors.nearby.store import STALE_SECONDS, Inlet, Nearby
from podmate.laptop.nearby.worktrees import left_out_of, seen_from
from schemas.domain.work import Work
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace

BEAT_SECONDS = STALE_SECONDS / 4


class Repository(Protocol):
    @property
    def folder(self) -> Path: ...
    @property
    def member(self) -> str: ...
    def workspace(self, root: Path) -> str: ...


class NearbyUpdater:
    """Each of `jobs` needs a thread. Trouble with the cache is told once, and never stops the sidecar."""

    def __init__(self, repository: Repository, on_notice: Callable[[str], None]) -> None:
        self.repository = repository
        self.on_notice = on_notice
        self.stop = Event()
        self.jobs: list[Callable[[], None]] = [lambda: self._keep(self._local)]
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
        with suppress(sqlite3.Error, OSError), closing(Nearby(str(self.repository.folder))) as nearby, nearby.writing():
            nearby.forget_local(with_viewers=False)
            nearby.remote_at = 0
            nearby.inlet = None

    def _keep(self, job: Callable[[Nearby], None]) -> None:
        while not self.stop.is_set():
            nearby = None
            try:
                with closing(nearby := Nearby(str(self.repository.folder), wait_seconds=10)):
                    job(nearby)
            except (sqlite3.Error, OSError) as error:
                if not (nearby and nearby.discard_if_damaged(error)) and not self._complained:
                    self._complained = True
                    self.on_notice(f"Cannot keep the hooks' cache in {self.repository.folder} ({error}). Still trying.")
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
            member = self.repository.member
            ids = {root: f"{member}/{self.repository.workspace(root)}" for root in offered}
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
