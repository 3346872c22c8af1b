"""Keeps every sidecar's cache of its neighbours up to date. Mongo is asked once for a pod, however many listen."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace
from pymongo.errors import PyMongoError

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.feeds.changes import Changes
from podmate.server.gateway.feeds.lag import Lag
from podmate.server.gateway.feeds.sse import server_sent
from projections.queries import neighbours
from schemas.http.neighbours import PING_SECONDS, Neighbourhood, Place, Touch
from schemas.http.presence import Behind

PROJECTION_SECONDS = 0.1
UPDATES_A_SECOND = 15
"""For all of a gateway's pods together. Beyond that, each gets fewer and larger ones, and reports are not slowed."""
LONGEST_TURN_SECONDS = 4
REFRESH_SECONDS = 60
TOUCHES_PER_EVENT = 1_000
MAX_BACKLOG = 200


class _Listener(NamedTuple):
    member: str
    token: str
    events: asyncio.Queue[bytes | None]

    def send(self, parts: Iterable[Neighbourhood]) -> None:
        self.events.put_nowait(b"".join(server_sent("neighbourhood", part) for part in parts))


class _Update(NamedTuple):
    places: tuple[Place, ...]
    touches: tuple[Touch, ...]
    standing: neighbours.Standing
    behind: Behind | None

    def parts(self, member: str) -> list[Neighbourhood]:
        starts = range(0, len(self.touches) + 1, TOUCHES_PER_EVENT)
        *first, last = (self.touches[start : start + TOUCHES_PER_EVENT] for start in starts)
        whole = replace(self.standing.of(member), places=self.places, touches=last, complete=True, behind=self.behind)
        return [*(Neighbourhood(touches=touches) for touches in first), whole]


@dataclass
class _Pod:
    """What was last sent, up to `position`. `joining` have yet to be sent everything."""

    id: str
    listeners: list[_Listener] = field(default_factory=list)
    joining: list[_Listener] = field(default_factory=list)
    position: int = -1
    standing: neighbours.Standing | None = None
    heard_at: dict[str, datetime] = field(default_factory=dict)
    refreshed_at: float = 0
    behind: Behind | None = None

    def drop(self, tokens: set[str]) -> None:
        """Ends their streams, and that of whoever has stopped reading."""
        for group in (self.listeners, self.joining):
            for gone in [one for one in group if one.token in tokens or one.events.qsize() > MAX_BACKLOG]:
                group.remove(gone)
                gone.events.put_nowait(None)


class Neighbourhoods:
    def __init__(self, backend: Backend, changes: Changes, lag: Lag) -> None:
        self._backend = backend
        self._changes = changes
        self._lag = lag
        self._pods: dict[str, tuple[_Pod, asyncio.Task[None]]] = {}
        self._next_turn = 0.0

    async def stream(self, device: Device, token: str) -> AsyncGenerator[bytes, None]:
        """Everything, then what changes. Ends when the token is revoked, or Mongo goes away or back in the log."""
        if device.pod not in self._pods:
            self._pods[device.pod] = (new := _Pod(device.pod)), asyncio.create_task(self._follow(new))
        pod = self._pods[device.pod][0]
        listener = _Listener(device.member, token, asyncio.Queue())
        pod.joining.append(listener)
        self._changes.wake(pod.id)
        try:
            while event := await listener.events.get():
                yield event
        finally:
            for group in (pod.listeners, pod.joining):
                if listener in group:
                    group.remove(listener)

    def close(self) -> None:
        for _, task in self._pods.values():
            task.cancel()

    async def _follow(self, pod: _Pod) -> None:
        try:
            with suppress(PyMongoError):
                while (pod.listeners or pod.joining) and await self._look(pod):
                    if not pod.joining:
                        await self._changes.beyond(pod.id, pod.position, PING_SECONDS)
                    await asyncio.sleep(PROJECTION_SECONDS)
                    if self._changes.latest.get(pod.id, -1) > pod.position:
                        await self._turn()
        finally:
            del self._pods[pod.id]
            pod.drop({one.token for one in (*pod.listeners, *pod.joining)})

    async def _turn(self) -> None:
        now = time.monotonic()
        self._next_turn = min(max(self._next_turn + 1 / UPDATES_A_SECOND, now), now + LONGEST_TURN_SECONDS)
        await asyncio.sleep(self._next_turn - now)

    async def _look(self, pod: _Pod) -> bool:
        """False if the streams must start again."""
        position = await neighbours.position(self._backend.db, pod.id)
        joining = [*pod.joining]
        if position is None or position < pod.position:
            return False
        # Heartbeats are not in the log, so a workspace's age changes with no new position.
        was_behind = pod.behind
        pod.behind = await self._lag.of(pod.id)
        refresh = bool(joining) or pod.behind != was_behind or time.monotonic() - pod.refreshed_at >= REFRESH_SECONDS
        update = await self._update(pod, position, refresh) if refresh or position != pod.position else None
        everything = await self._touches(pod.id, None) if joining else ()
        # Asked last, so that nothing is sent that happened after a revocation.
        asked = {one.token for one in (*pod.listeners, *joining)}
        pod.drop(asked - await self._backend.access.still_valid(asked))
        for listener in pod.listeners:
            listener.send(update.parts(listener.member) if update else [Neighbourhood()])
        for listener in joining:
            if update and listener in pod.joining:
                pod.joining.remove(listener)
                pod.listeners.append(listener)
                listener.send(update._replace(touches=everything).parts(listener.member))
        pod.position = position
        return True

    async def _update(self, pod: _Pod, position: int, refresh: bool) -> _Update:
        db = self._backend.db
        changes = self._changes
        if refresh:
            pod.refreshed_at = time.monotonic()
        is_news = changes.news.get(pod.id, -1) > pod.position or changes.latest.get(pod.id, -1) < position
        # Of all that stands, a save can only end a member's silence.
        if pod.standing is None or refresh or is_news or pod.standing.has_silence:
            heard = await self._backend.access.heard(pod.id)
            pod.heard_at = heard.at
            pod.standing = await neighbours.standing(db, pod.id, heard)
        places = await neighbours.places(db, pod.id, pod.heard_at, -1 if refresh else pod.position)
        touches = await self._touches(pod.id, pod.position) if pod.listeners else ()
        return _Update(places, touches, pod.standing, pod.behind)

    async def _touches(self, pod: str, after: int | None) -> tuple[Touch, ...]:
        return tuple([touch async for touch in neighbours.changed(self._backend.db, pod, after)])
