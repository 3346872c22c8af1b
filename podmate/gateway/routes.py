"""The gateway's routes. A write is acknowledged only once Kafka has it."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from podmate.gateway import memory, metrics, neighbours
from podmate.gateway.control import CONTROL_ROUTES
from podmate.gateway.live import snapshots
from podmate.gateway.openapi import document
from podmate.gateway.reporting import report
from podmate.gateway.requests import (
    NOT_PROJECTED,
    backend_of,
    body_of,
    caller,
    count_stranger,
    event_stream,
    json_response,
    refuse_replay,
    token_of,
)
from podmate.gateway.screens import SCREEN_ROUTES
from podmate.gateway.tasks import TASK_ROUTES
from projections import queries
from schemas import signals
from schemas.api import Invite, InviteRequest, JoinRequest
from schemas.catalog import CATALOG, json_schema
from schemas.topics import SIGNALS


async def health(request: Request) -> Response:
    backend = backend_of(request)
    await backend.db.command("ping")
    await backend.kafka.end(SIGNALS, 0)
    return json_response({"status": "ok"})


async def openapi(request: Request) -> Response:
    return json_response(document())


async def schema(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in CATALOG:
        raise HTTPException(404, f"The schemas are: {', '.join(CATALOG)}.")
    return json_response(json_schema(name))


async def join(request: Request) -> Response:
    count_stranger(request)
    body = await body_of(request, JoinRequest)
    if membership := await backend_of(request).access.redeem(body):
        return json_response(membership, 201)
    raise HTTPException(403, "This invite is unknown, used or expired: ask for a new one from `podmate invite`.")


async def sign_out(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    await backend.kafka.signal(device.pod, signals.Revoked(device.id))
    await backend.access.revoke(device.pod, device.id)
    return Response(status_code=204)


async def invite(request: Request) -> Response:
    """For a newcomer, or for another device of one's own. An invite in a teammate's name would be their identity."""
    backend, device = backend_of(request), await caller(request)
    member = (await body_of(request, InviteRequest)).member
    if member != device.member:
        refuse_replay(await queries.pod(backend.db, device.pod))
        if not await backend.access.claim_name(device.pod, member, device.member):
            raise HTTPException(
                403, "That name is a teammate's. They can invite their own devices, as can the operator."
            )
        await backend.kafka.signal(device.pod, signals.Invited(member))
    return json_response(Invite(await backend.access.invite(device.pod, member, device.member)), 201)


async def status(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    pod = await queries.pod(backend.db, device.pod)
    if pod is None:
        raise HTTPException(503, NOT_PROJECTED)
    return json_response(
        await queries.status(backend.db, pod, device.member, await backend.access.heard_at(device.pod))
    )


async def interventions(request: Request) -> Response:
    device = await caller(request)
    return event_stream(request, device, request.app.state.feed.stream(device, token_of(request)))


async def live(request: Request) -> Response:
    device, feed = await caller(request), request.app.state.feed
    return event_stream(request, device, snapshots(backend_of(request), device, token_of(request), feed))


ROUTES = [
    Route("/healthz", health),
    Route("/metrics", metrics.scrape),
    Route("/openapi.json", openapi),
    Route("/v1/schemas/{name}", schema),
    Route("/v1/join", join, methods=["POST"]),
    Route("/v1/device", sign_out, methods=["DELETE"]),
    Route("/v1/reports", report, methods=["POST"]),
    Route("/v1/status", status),
    Route("/v1/invites", invite, methods=["POST"]),
    Route("/v1/live", live),
    Route("/v1/neighbours", neighbours.follow),
    Route("/v1/neighbours", neighbours.ask, methods=["POST"]),
    Route("/v1/interventions", interventions),
    Route("/v1/interventions/{id}/outcome", memory.outcome, methods=["POST"]),
    Route("/v1/pulls", memory.pulls),
    Route("/v1/lessons", memory.lessons_in_force),
    Route("/v1/lessons/{id}", memory.forget, methods=["DELETE"]),
    Route("/v1/graph", memory.graph),
    Route("/v1/graph/{question}", memory.ask),
    *CONTROL_ROUTES,
    *SCREEN_ROUTES,
    *TASK_ROUTES,
]
