"""The gateway's routes. A write is acknowledged only once Kafka has it."""

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from podmate.server.gateway.feeds.page import snapshots
from podmate.server.gateway.requests import NOT_PROJECTED, backend_of, caller, event_stream, json_response, token_of
from podmate.server.gateway.routes import memory, metrics, neighbours
from podmate.server.gateway.routes.admission import ADMISSION_ROUTES
from podmate.server.gateway.routes.mutes_and_pauses import CONTROL_ROUTES
from podmate.server.gateway.routes.openapi import document
from podmate.server.gateway.routes.reports import report
from podmate.server.gateway.routes.screens import SCREEN_ROUTES
from podmate.server.gateway.routes.tasks import TASK_ROUTES
from podmate.server.health import running
from projections.queries import pods
from schemas.catalog import CATALOG, json_schema
from schemas.text import listed
from schemas.topics import SIGNALS


async def health(request: Request) -> Response:
    answer = await ready(request)
    workers = await running(backend_of(request).access.db)
    if stopped := [stage for stage in ("decide", "publish", "project") if not workers[stage]]:
        raise HTTPException(503, f"The server is falling behind: no worker runs {listed(stopped)}.")
    return answer


async def ready(request: Request) -> Response:
    """A gateway can take reports while the workers are away, so this is the one for a load balancer."""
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


async def status(request: Request) -> Response:
    backend, device = backend_of(request), await caller(request)
    pod = await pods.pod(backend.db, device.pod)
    if pod is None:
        raise HTTPException(503, NOT_PROJECTED)
    behind = await request.app.state.feed.lag.of(device.pod)
    shown = await pods.status(backend.db, pod, device.member, await backend.access.heard_at(device.pod))
    return json_response(replace(shown, uncompared=replace(shown.uncompared, behind=behind)))


async def interventions(request: Request) -> Response:
    device = await caller(request)
    return event_stream(request, device, request.app.state.feed.stream(device, token_of(request)))


async def live(request: Request) -> Response:
    device, feed = await caller(request), request.app.state.feed
    return event_stream(request, device, snapshots(backend_of(request), device, token_of(request), feed))


ROUTES = [
    Route("/healthz", health),
    Route("/readyz", ready),
    Route("/metrics", metrics.scrape),
    Route("/openapi.json", openapi),
    Route("/v1/schemas/{name}", schema),
    Route("/v1/reports", report, methods=["POST"]),
    Route("/v1/status", status),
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
    *ADMISSION_ROUTES,
    *CONTROL_ROUTES,
    *SCREEN_ROUTES,
    *TASK_ROUTES,
]
