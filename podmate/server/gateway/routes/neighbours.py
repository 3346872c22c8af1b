"""Who has work in which file: a stream of changes for each sidecar's cache, and one answer for a coding agent."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.operations import Routes, Stream
from podmate.server.gateway.requests import (
    NOT_PROJECTED,
    backend_of,
    body_of,
    caller,
    event_stream,
    json_response,
    token_of,
)
from projections.queries import neighbours, pods
from projections.queries.presence import unseen
from schemas.domain.mutes import Scope
from schemas.http.neighbours import Neighbourhood, NeighboursRequest

MAX_REQUEST_BYTES = 2**19

routes = Routes()


@routes("POST /v1/neighbours", "Who has work in these paths", Neighbourhood, takes=NeighboursRequest)
async def ask(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    body = await body_of(request, NeighboursRequest, MAX_REQUEST_BYTES)
    db = backend.db
    if (pod := await pods.pod(db, device.pod)) is None:
        raise HTTPException(503, NOT_PROJECTED)
    heard = await backend.access.heard(device.pod)
    everywhere = await neighbours.places(db, device.pod, heard.at)
    places = tuple(place for place in everywhere if not set(place.marks).isdisjoint(body.marks))
    touches = await neighbours.under(db, device.pod, [place.workspace for place in places], body.paths)
    conflicts = await neighbours.conflicts(db, device.pod, device.member)
    members = tuple(pod["members"])
    complete = len(touches) < neighbours.MAX_TOUCHES
    mutes = await _scopes(backend, device)
    silent = await unseen(db, pod, heard)
    behind = await request.app.state.feed.lag.of(device.pod)
    return json_response(Neighbourhood(places, touches, conflicts, (), members, complete, mutes, silent, behind))


async def _scopes(backend: Backend, device: Device) -> tuple[Scope, ...]:
    return tuple(mute.scope for mute in await pods.mutes(backend.db, device.pod, device.member))


@routes("GET /v1/neighbours", "`neighbourhood` events: the pod's work, then its changes", Stream(Neighbourhood))
async def follow(request: Request) -> Response:
    device = await caller(request)
    feed = request.app.state.feed
    return event_stream(request, device, feed.neighbourhoods.stream(device, token_of(request)))
