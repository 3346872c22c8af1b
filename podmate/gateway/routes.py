"""The gateway's routes. A write is acknowledged only once Kafka has it."""

from datetime import UTC, datetime

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from podmate.backend import eventually
from podmate.gateway.requests import backend_of, body_of, caller, json_response, token_of
from projections import queries
from projections.records import Document
from schemas import signals
from schemas.api import JoinRequest, OutcomeRequest
from schemas.catalog import CATALOG, json_schema
from schemas.events import ANSWERABLE_FOR
from schemas.fields import MAX_BODY_BYTES
from schemas.topics import SIGNALS
from schemas.work import Report

PROJECTION_SECONDS = 3
NOT_PROJECTED = "This pod is not in MongoDB yet: try again shortly, and check that the workers are running."


async def welcome(request: Request) -> Response:
    return PlainTextResponse("This is a Podmate server. To join a pod, run in your checkout: podmate join INVITE_URL\n")


async def health(request: Request) -> Response:
    backend = backend_of(request)
    await backend.db.command("ping")
    await backend.kafka.end(SIGNALS, 0)
    return json_response({"status": "ok"})


async def schema(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in CATALOG:
        raise HTTPException(404, f"The schemas are: {', '.join(CATALOG)}.")
    return json_response(json_schema(name))


async def join(request: Request) -> Response:
    body = await body_of(request, JoinRequest)
    if membership := await backend_of(request).access.redeem(body.invite, body.device_name):
        return json_response(membership, 201)
    raise HTTPException(403, "This invite is unknown, used or expired: ask for a new one from `podmate invite`.")


async def sign_out(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    await backend.kafka.signal(device.pod, signals.Revoked(device.id))
    await backend.access.revoke(device.pod, device.id)
    return Response(status_code=204)


async def report(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    body = await body_of(request, Report, MAX_BODY_BYTES)
    _refuse_replay(await queries.pod(backend.db, device.pod))
    position = await backend.kafka.signal(device.pod, signals.Reported(device.member, device.id, body))
    await backend.access.heard_from(device.pod, f"{device.member}/{body.workspace}")
    return json_response({"position": position}, 202)


async def outcome(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    answer, wanted = (await body_of(request, OutcomeRequest)).answer, request.path_params["id"]
    # A member can hear of an intervention a moment before Mongo does.
    raised = await eventually(lambda: queries.intervention(backend.db, device.pod, wanted), PROJECTION_SECONDS)
    if raised is None:
        raise HTTPException(404, "This pod has no intervention with that id: `podmate status` lists the open ones.")
    _refuse_replay(raised)
    if device.member not in raised["engineers"]:
        raise HTTPException(403, "Only the members that an intervention names can answer it.")
    if raised["ended_at"] and datetime.now(UTC) - raised["ended_at"] >= ANSWERABLE_FOR:
        raise HTTPException(410, f"That intervention ended over {ANSWERABLE_FOR.days} days ago, too long to answer.")
    position = await backend.kafka.signal(device.pod, signals.Answered(device.member, raised["id"], answer))

    async def shown() -> bool:
        now = await queries.intervention(backend.db, device.pod, wanted)
        return bool(now and {"member": device.member, "answer": answer} in now["answers"])

    return json_response({"position": position}, 200 if await eventually(shown, PROJECTION_SECONDS) else 202)


async def status(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    pod = await queries.pod(backend.db, device.pod)
    if pod is None:
        raise HTTPException(503, NOT_PROJECTED)
    return json_response(
        await queries.status(backend.db, pod, device.member, await backend.access.heard_at(device.pod))
    )


async def graph(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    drawn = await eventually(lambda: queries.graph(backend.db, device.pod), PROJECTION_SECONDS)
    if drawn is None:
        raise HTTPException(503, NOT_PROJECTED)
    return json_response(drawn)


async def interventions(request: Request) -> Response:
    events = request.app.state.feed.stream(await caller(request), token_of(request))
    return StreamingResponse(events, 200, {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}, "text/event-stream")


def _refuse_replay(document: Document | None) -> None:
    if document and document["replay"]:
        raise HTTPException(409, "This pod is a replay, and can only be watched: use `podmate tail` or `status`.")


ROUTES = [
    Route("/", welcome),
    Route("/join", welcome),
    Route("/healthz", health),
    Route("/v1/schemas/{name}", schema),
    Route("/v1/join", join, methods=["POST"]),
    Route("/v1/device", sign_out, methods=["DELETE"]),
    Route("/v1/reports", report, methods=["POST"]),
    Route("/v1/status", status),
    Route("/v1/graph", graph),
    Route("/v1/interventions", interventions),
    Route("/v1/interventions/{id}/outcome", outcome, methods=["POST"]),
]
