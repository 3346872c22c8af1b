"""A member's own switches: mutes and pausing."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, body_of, caller, json_response, status_once, writer
from projections.queries import pods
from projections.queries.presence import is_paused
from schemas import signals
from schemas.domain.mutes import MAX_MUTES, Mute
from schemas.http.bodies import Acknowledged, MuteRequest, PauseRequest
from schemas.text import listed

routes = Routes()


@routes("GET /v1/mutes", "My mutes", list[Mute])
async def mutes(request: Request) -> Response:
    device = await caller(request)
    return json_response(await pods.mutes(backend_of(request).db, device.pod, device.member))


@routes("POST /v1/mutes", "Mute something for me", Acknowledged, statuses=(200, 202), takes=MuteRequest)
async def mute(request: Request) -> Response:
    backend = backend_of(request)
    device = await writer(request)
    body = await body_of(request, MuteRequest)
    scope = body.scope
    members = (await pods.pod(backend.db, device.pod) or {}).get("members", ())
    if scope.kind == "teammate" and (scope.value == device.member or scope.value not in members):
        others = listed([name for name in members if name != device.member], 10) or "none yet"
        raise HTTPException(400, f"That is not one of your teammates ({others}).")
    known = await pods.mutes(backend.db, device.pod, device.member)
    if sum(one.id != scope.id_for(device.member) for one in known) >= MAX_MUTES:
        raise HTTPException(409, f"You are at the limit of {MAX_MUTES} mutes: undo one with `podmate unmute`.")
    return await _done(backend, device, signals.MuteAsked(device.member, scope, body.seconds))


@routes("DELETE /v1/mutes/{id}", "Undo a mute", Acknowledged, statuses=(200, 202))
async def unmute(request: Request) -> Response:
    backend = backend_of(request)
    device = await writer(request)
    wanted = request.path_params["id"]
    if all(one.id != wanted for one in await pods.mutes(backend.db, device.pod, device.member)):
        raise HTTPException(404, "You have no mute with that id: `podmate mute --list` shows yours.")
    return await _done(backend, device, signals.UnmuteAsked(device.member, wanted))


@routes(
    "POST /v1/pause",
    "Withdraw my work and screens",
    Acknowledged,
    statuses=(200, 202),
    takes=PauseRequest,
    needs_body=False,
)
async def pause(request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, PauseRequest, empty=b"{}")
    return await _done(backend_of(request), device, signals.PauseAsked(device.member, body.seconds))


@routes("DELETE /v1/pause", "Share again", Acknowledged, statuses=(200, 202))
async def resume(request: Request) -> Response:
    backend = backend_of(request)
    device = await writer(request)
    position = await backend.kafka.signal(device.pod, signals.ResumeAsked(device.member))

    async def shown() -> bool:
        return not is_paused(await pods.pod(backend.db, device.pod), device.member)

    return json_response(Acknowledged(position), await status_once(shown))


async def _done(backend: Backend, device: Device, signal: signals.Control) -> Response:
    position = await backend.kafka.signal(device.pod, signal)

    async def shown() -> bool:
        return bool((await pods.pod(backend.db, device.pod) or {}).get("position", -1) >= position)

    return json_response(Acknowledged(position), await status_once(shown))
