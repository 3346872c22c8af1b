"""Who has work in which file: a stream of changes for each sidecar's cache, and one answer for a coding agent."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from pymongo.errors import PyMongoError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.access import Device
from podmate.backend import Backend
from podmate.gateway.feed import Feed
from podmate.gateway.requests import NOT_PROJECTED, backend_of, body_of, caller, event_stream, json_response, token_of
from projections import neighbours, queries
from projections.presence import unseen
from schemas.codec import encode
from schemas.mutes import Scope
from schemas.neighbours import PING_SECONDS, Neighbourhood, NeighboursRequest, Touch

POLL_SECONDS = 0.4
REFRESH_SECONDS = 60
TOUCHES_PER_EVENT = 1_000
MAX_REQUEST_BYTES = 2**19


async def ask(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    body, db = await body_of(request, NeighboursRequest, MAX_REQUEST_BYTES), backend.db
    if (pod := await queries.pod(db, device.pod)) is None:
        raise HTTPException(503, NOT_PROJECTED)
    heard_at = await backend.access.heard_at(device.pod)
    everywhere = await neighbours.places(db, device.pod, heard_at)
    places = tuple(place for place in everywhere if not set(place.marks).isdisjoint(body.marks))
    touches = await neighbours.under(db, device.pod, [place.workspace for place in places], body.paths)
    conflicts = await neighbours.conflicts(db, device.pod, device.member)
    members, complete = tuple(pod["members"]), len(touches) < neighbours.MAX_TOUCHES
    mutes, silent = await _scopes(backend, device), await unseen(db, pod, heard_at)
    return json_response(Neighbourhood(places, touches, conflicts, (), members, complete, mutes, silent))


async def _scopes(backend: Backend, device: Device) -> tuple[Scope, ...]:
    return tuple(mute.scope for mute in await queries.mutes(backend.db, device.pod, device.member))


async def follow(request: Request) -> Response:
    device, feed = await caller(request), request.app.state.feed
    return event_stream(request, device, _updates(backend_of(request), device, token_of(request), feed))


async def _updates(backend: Backend, device: Device, token: str, feed: Feed) -> AsyncIterator[bytes]:
    """Everything, then what changes. Ends when the token is revoked, or Mongo goes away or back in the log."""
    sent: int | None = None
    sent_at = refreshed_at = 0.0
    with suppress(PyMongoError):
        while not feed.closed and device.id not in feed.revoked:
            position, now = await neighbours.position(backend.db, device.pod), time.monotonic()
            if position is None or position < (sent or 0):
                return
            if position != sent or now - sent_at >= PING_SECONDS:
                if not await backend.access.authenticate(token):
                    return
                # Heartbeats are not in the log, so a workspace's age changes with no new position.
                refresh = sent is None or now - refreshed_at >= REFRESH_SECONDS
                if position != sent or refresh:
                    async for part in _update(backend, device, sent, refresh):
                        yield b"event: neighbourhood\ndata: %s\n\n" % encode(part)
                else:
                    yield b"event: neighbourhood\ndata: {}\n\n"
                sent, sent_at, refreshed_at = position, now, now if refresh else refreshed_at
            await asyncio.sleep(POLL_SECONDS)


async def _update(backend: Backend, device: Device, after: int | None, refresh: bool) -> AsyncIterator[Neighbourhood]:
    db, pod, touches = backend.db, device.pod, list[Touch]()
    async for touch in neighbours.changed(db, pod, after):
        touches.append(touch)
        if len(touches) == TOUCHES_PER_EVENT:
            yield Neighbourhood(touches=tuple(touches))
            touches = []
    heard_at, of = await backend.access.heard_at(pod), await queries.pod(db, pod)
    places = await neighbours.places(db, pod, heard_at, -1 if refresh or after is None else after)
    mutes, silent = await _scopes(backend, device), await unseen(db, of, heard_at) if of else ()
    conflicts, cards = (
        await neighbours.conflicts(db, pod, device.member),
        await neighbours.cards(db, pod, device.member),
    )
    yield Neighbourhood(places, tuple(touches), conflicts, cards, complete=True, mutes=mutes, unseen=silent)
