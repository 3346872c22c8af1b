"""The routes for sharing a screen: as frames, or as what was read from them on the member's own machine."""

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.gateway.operations import IMAGE, Routes
from podmate.server.gateway.requests import backend_of, body_of, bytes_of, json_response, limits_of, sharer, writer
from podmate.server.sealed_research import seal
from schemas.domain.screens import MAX_FRAME_BYTES, without_topic
from schemas.http.bodies import Acknowledged, ObservationRequest
from schemas.signals import Observed
from streams.vision.pictures import BadFrame, as_jpeg, open_picture

routes = Routes()


@routes("POST /v1/frames", "A JPEG or PNG of my screen", Acknowledged, statuses=(202,), takes=IMAGE)
async def frame(request: Request) -> Response:
    device = await sharer(request)
    data = await bytes_of(request, MAX_FRAME_BYTES)
    limits_of(request).frames.count(device.id)
    try:
        # Encoded again, so that the topic holds pixels and nothing else that the file carried.
        jpeg = await asyncio.to_thread(lambda: as_jpeg(open_picture(data)))
    except BadFrame as error:
        raise HTTPException(400, str(error)) from None
    return json_response(
        Acknowledged(await backend_of(request).kafka.frame(device.pod, device.member, device.id, jpeg)), 202
    )


@routes(
    "POST /v1/observations", "What was read from my screen", Acknowledged, statuses=(202,), takes=ObservationRequest
)
async def observation(request: Request) -> Response:
    device = await sharer(request)
    body = await body_of(request, ObservationRequest)
    if body.origin == "agent" and not body.observation.topic:
        raise HTTPException(400, "Bad request: an agent's `observation` must be research, with a `topic`.")
    backend = backend_of(request)
    if body.observation.mode == "research":
        await seal(backend, device.pod, Observed(device.member, device.id, body.observation, body.origin))
    signal = Observed(device.member, device.id, without_topic(body.observation), body.origin)
    return json_response(Acknowledged(await backend.kafka.signal(device.pod, signal)), 202)


@routes("DELETE /v1/screen", "Withdraw this device's screen", Acknowledged, statuses=(202,))
async def stop(request: Request) -> Response:
    """Said both ways: at once to the decide stage, and behind any frames that the vision stage has yet to read."""
    kafka = backend_of(request).kafka
    device = await writer(request)
    await kafka.frame(device.pod, device.member, device.id, None)
    return json_response(Acknowledged(await kafka.signal(device.pod, Observed(device.member, device.id, None))), 202)
