"""The sidecar's part in the hooks: it keeps their cache, and passes on the research that they hand over."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import permutations
from pathlib import Path
from threading import Event

from connectors.client import RETRY_SECONDS, Client
from connectors.hooks import research
from connectors.hooks.cache import STALE_SECONDS, TOLD_SECONDS, Cache, Neighbour, Viewer
from connectors.hooks.places import folded
from connectors.hooks.wording import Notice, Silence
from podmate.agents.beside import seen_from
from podmate.agents.conflicts import clashes
from podmate.joined import Joined
from schemas.api import ObservationRequest
from schemas.codec import plain
from schemas.errors import PodmateError
from schemas.neighbours import Neighbourhood
from schemas.work import Checkout, Work
from streams.rules.collisions import Workspace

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

    def offer(self, worktrees: dict[Path, Work | None]) -> None:
        self._work = dict(worktrees)
        self._wake.set()

    def close(self) -> None:
        """From now on the hooks read the worktrees for themselves."""
        self.stop.set()
        with suppress(sqlite3.Error, OSError), closing(Cache(str(self.joined.folder))) as cache, cache.writing() as db:
            for table in ("facts", "local", "remote", "places", "conflicts"):
                db.execute(f"DELETE FROM {table}")

    def _keep(self, job: Callable[[Cache], None]) -> None:
        while not self.stop.is_set():
            cache = None
            try:
                with closing(cache := Cache(str(self.joined.folder), wait_seconds=10)):
                    job(cache)
            except (sqlite3.Error, OSError) as error:
                if not (cache and cache.discard_if_damaged(error)) and not self._complained:
                    self._complained = True
                    self.on_notice(f"Cannot keep the cache for coding agents' hooks ({error}). Still trying.")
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
                    cache.put(f"viewer {root}", own and _viewer(ids[root], own))
                    if own:
                        cache.put("marks", own.repo.marks)
                cache.put("workspaces", [*ids.values()])
                cache.put("research", self._inlet)
                cache.put("local", 0 if self.stop.is_set() else time.time())
            self._wake.wait(BEAT_SECONDS)

    def _remote(self, cache: Cache) -> None:
        """Returns when the connection ends. The sender says when the server is away."""
        try:
            with cache.writing() as db:
                cache.put("remote", 0)
                db.execute("DELETE FROM remote")
                db.execute("DELETE FROM places")
            whole = False
            with suppress(PodmateError):
                for part in self.client.neighbourhood():
                    whole = whole or part.complete
                    if part.complete:
                        self._follow_pause(part)
                    with cache.writing():
                        if not self._is_kept(cache):
                            return
                        _store_part(cache, part, self.joined.link.membership.member)
                        cache.put("remote", time.time() if whole else 0)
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
                    if observation.mode != "other" and not self.joined.pause.is_on():
                        self.client.observe(ObservationRequest(observation, origin="agent"))


def _viewer(workspace: str, own: Checkout) -> Viewer:
    """A reviewer may still have the commits that we have rewritten, and those are no one's work now."""
    fetched_at = own.fetched_at.timestamp() if own.fetched_at else None
    return Viewer(workspace, [*own.repo.marks], [*own.commits, *own.former], own.branch, fetched_at)


def _view(
    known: dict[Path, Workspace], viewer: Path, other: Path, before: dict[str, Neighbour] | None
) -> dict[str, Neighbour]:
    """By each name of each file. How long work had been there at the first look is not known."""
    if viewer not in known or other not in known:
        return {}
    since = "" if before is None else str(time.time_ns())
    return {
        name: one._replace(since=before[name].since if before and name in before else since)
        for one in seen_from(known[viewer], known[other], str(other))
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


def _store_part(cache: Cache, part: Neighbourhood, member: str) -> None:
    db = cache.db
    for place in part.places:
        times = [moment and moment.timestamp() for moment in (place.reported_at, place.fetched_at)]
        value = (place.marks, place.foreign, place.member, place.checkout, place.branch, *times)
        db.execute("REPLACE INTO places VALUES (?, ?)", (place.workspace, json.dumps(value)))
    for one in part.touches:
        if one.current:
            file = (one.commit, one.path, one.status, one.old_path, one.lines, one.symbols, one.since.isoformat())
            names = (folded(one.path), one.old_path and folded(one.old_path))
            db.execute(
                "REPLACE INTO remote VALUES (?, ?, ?, ?, ?)", (one.workspace, one.path, *names, json.dumps(file))
            )
        else:
            db.execute("DELETE FROM remote WHERE workspace = ? AND file = ?", (one.workspace, one.path))
    if part.complete:
        db.execute("DELETE FROM conflicts")
        rows = [
            (mine, folded(path), other)
            for conflict in part.conflicts
            if not conflict.quiet
            for mine, other in permutations(conflict.workspaces, 2)
            for path in (conflict.path, *conflict.paths)
        ]
        db.executemany("REPLACE INTO conflicts VALUES (?, ?, ?)", rows)
        db.execute("DELETE FROM facts WHERE name GLOB 'clashes *'")
        for workspace, found in clashes(cache, part, member).items():
            cache.put(f"clashes {workspace}", found)
        cache.put(
            "cards", [Notice(card.id, card.kind, card.message[:500], card.next_step[:500]) for card in part.cards]
        )
        cache.put("mutes", [member, plain(part.mutes)] if part.mutes else None)
        cache.put(
            "unseen",
            [
                Silence(one.member, one.checkout, one.reported_at.timestamp() if one.reported_at else None)
                for one in part.unseen
                if one.member != member and one.why != "absent" and not _is_muted(one.member, part)
            ],
        )


def _is_muted(teammate: str, part: Neighbourhood) -> bool:
    return any(scope.kind == "teammate" and scope.value == teammate for scope in part.mutes)
