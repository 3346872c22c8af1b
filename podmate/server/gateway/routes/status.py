"""What a pod looks like now, once or as a stream."""

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.delivery.pulls import recent_pulls
from podmate.server.gateway.feeds.page import snapshots
from podmate.server.gateway.operations import Routes, Stream
from podmate.server.gateway.requests import (
    NOT_PROJECTED,
    backend_of,
    caller,
    event_stream,
    flag,
    json_response,
    token_of,
)
from projections.queries import page, pods
from schemas.domain.collisions import Intervention
from schemas.http.page import Snapshot
from schemas.http.status import PodStatus

routes = Routes()


@routes("GET /v1/status", "Who is working where, and what collides", PodStatus)
async def status(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    pod = await pods.pod(backend.db, device.pod)
    if pod is None:
        raise HTTPException(503, NOT_PROJECTED)
    behind = await request.app.state.feed.lag.of(device.pod)
    shown = await pods.status(backend.db, pod, device.member, await backend.access.heard(device.pod))
    return json_response(replace(shown, uncompared=replace(shown.uncompared, behind=behind)))


@routes(
    "GET /v1/interventions",
    "`intervention` events: the open ones, then live. With `updates`, `update` and `diff_request` events too",
    Stream(Intervention),
    query={"updates": bool},
)
async def interventions(request: Request) -> Response:
    device = await caller(request)
    events = request.app.state.feed.stream(device, token_of(request), flag(request, "updates"))
    return event_stream(request, device, events)


@routes("GET /v1/snapshot", "One snapshot, with the long lists that `/v1/live` cuts", Snapshot)
async def snapshot(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    heard = await backend.access.heard(device.pod)
    shown = await page.snapshot(backend.db, device.pod, device.member, heard, long=True)
    if shown is None:
        raise HTTPException(503, NOT_PROJECTED)
    behind = await request.app.state.feed.lag.of(device.pod)
    uncompared = replace(shown.uncompared, behind=behind)
    return json_response(replace(shown, pulls=await recent_pulls(backend, device), uncompared=uncompared))


@routes("GET /v1/live", "`snapshot` events: all that the page shows", Stream(Snapshot))
async def live(request: Request) -> Response:
    device = await caller(request)
    feed = request.app.state.feed
    return event_stream(request, device, snapshots(backend_of(request), device, token_of(request), feed))
