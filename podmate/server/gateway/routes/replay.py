"""Moving through a replay."""

import re
from typing import Annotated

from msgspec import Meta
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, caller, json_response
from projections.folds.records import Document
from projections.queries import pods
from schemas.codec import parse
from schemas.http.page import Snapshot
from schemas.http.replays import Timeline

routes = Routes()


@routes("GET /v1/replay", "A replay's steps, and whether it has ended", Timeline)
async def timeline(request: Request) -> Response:
    pod = await _replayed(request, await caller(request))
    return json_response(await request.app.state.replays.timeline(pod))


@routes("GET /v1/replay/{step}", "All that the page showed at that step", Snapshot, path=Annotated[int, Meta(ge=0)])
async def snapshot(request: Request) -> Response:
    device = await caller(request)
    pod = await _replayed(request, device)
    step = request.path_params["step"]
    found = re.fullmatch("[0-9]{1,9}", step) and await request.app.state.replays.snapshot(pod, int(step), device.member)
    if not found:
        raise HTTPException(404, "This replay has no such step: they count from 0, and /v1/replay lists them.")
    return json_response(parse(found))


async def _replayed(request: Request, device: Device) -> Document:
    pod = await pods.pod(backend_of(request).db, device.pod)
    if not (pod and pod["replay"]):
        raise HTTPException(409, "This pod is not a replay: `podmate export` and `podmate replay` make one of it.")
    return pod
