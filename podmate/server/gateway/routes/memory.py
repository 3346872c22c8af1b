"""The routes of team memory: answers, the lessons learned from them, and the graph."""

from datetime import UTC, datetime
from typing import get_args

from msgspec.structs import asdict, replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend, eventually
from podmate.server.delivery.pulls import ask_for_pull, pulls_of
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import (
    NOT_PROJECTED,
    PROJECTION_SECONDS,
    backend_of,
    body_of,
    caller,
    flag,
    json_response,
    refuse_replay,
    status_once,
)
from projections.queries import lessons, pods, traversal
from schemas import signals
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Lesson
from schemas.errors import PodmateError
from schemas.events import ANSWERABLE_FOR
from schemas.fields import Digest
from schemas.http.answers import OutcomeRequest
from schemas.http.bodies import Acknowledged
from schemas.http.graph import Mode, Node, PodGraph, Question
from schemas.http.pulls import OutcomeAcknowledged, SyncPull
from schemas.text import listed

routes = Routes()


@routes(
    "POST /v1/interventions/{id}/outcome",
    "Accept or dismiss",
    OutcomeAcknowledged,
    statuses=(200, 202),
    takes=OutcomeRequest,
)
async def outcome(request: Request) -> Response:
    device = await caller(request)
    body = await body_of(request, OutcomeRequest)
    answered = await record_answer(backend_of(request), device, request.path_params["id"], body)
    # A pull request is not in the log, which is what pages wait on.
    request.app.state.feed.changes.wake(device.pod)
    return json_response(*answered)


async def record_answer(
    backend: Backend, device: Device, wanted: str, body: OutcomeRequest
) -> tuple[OutcomeAcknowledged, int]:
    """Checks an answer from any channel."""
    if (body.answer == "dismissed" or body.real is False) and (body.owner or body.action):
        raise HTTPException(400, "Bad request: `owner` and `action` go only with accepting a real collision.")
    # A member can hear of an intervention a moment before Mongo does.
    raised = await eventually(lambda: pods.intervention(backend.db, device.pod, wanted), PROJECTION_SECONDS)
    if raised is None:
        raise HTTPException(404, "This pod has no card with that id: `podmate status` lists the open ones.")
    refuse_replay(raised)
    if device.member not in raised["engineers"]:
        raise HTTPException(403, "Only the members that a card names can answer it.")
    if raised["ended_at"] and datetime.now(UTC) - raised["ended_at"] >= ANSWERABLE_FOR:
        raise HTTPException(410, f"That card closed over {ANSWERABLE_FOR.days} days ago, too long to answer.")
    if body.action == "rebase_on_main" and not KINDS[raised["kind"]].is_private:
        raise HTTPException(400, "Bad request: that `action` is only for a conflict with the main branch.")
    members = (await pods.pod(backend.db, device.pod) or {}).get("members", ())
    if body.owner and body.owner not in members:
        raise HTTPException(400, f"Bad request: `owner` must be a member of this pod ({listed(members, 10)}).")
    try:
        body.check_against(convert(raised, Intervention))
    except PodmateError as error:
        raise HTTPException(400, str(error)) from None
    position = await backend.kafka.signal(device.pod, signals.Answered(device.member, raised["id"], **asdict(body)))

    async def shown() -> bool:
        pod = await pods.pod(backend.db, device.pod)
        now = await pods.intervention(backend.db, device.pod, wanted)
        given = {"member": device.member, "answer": body.answer}
        # The very same answer again changes nothing, so it leaves no record to wait for.
        repeated = given in raised["answers"] and body == OutcomeRequest(body.answer)
        return repeated or bool(pod and now and pod["position"] >= position and given in now["answers"])

    status = await status_once(shown)
    return OutcomeAcknowledged(position, await ask_for_pull(backend, device, raised, body)), status


@routes("GET /v1/pulls", "The sync pull requests asked for", list[SyncPull], query={"intervention": Digest})
async def pulls(request: Request) -> Response:
    device = await caller(request)
    return json_response(await pulls_of(backend_of(request), device.pod, request.query_params.get("intervention")))


@routes("GET /v1/lessons", "The lessons in force", list[Lesson])
async def lessons_in_force(request: Request) -> Response:
    return json_response(await lessons.in_force(backend_of(request).db, (await caller(request)).pod))


@routes(
    "DELETE /v1/lessons/{id}",
    "Forget a lesson, and the others that its answer taught",
    Acknowledged,
    statuses=(200, 202),
    query={"only": bool},
)
async def forget(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    lesson = request.path_params["id"]
    refuse_replay(await pods.pod(backend.db, device.pod))
    only = flag(request, "only")
    if not await lessons.is_in_force(backend.db, device.pod, lesson):
        raise HTTPException(404, "This pod has no lesson in force with that id: `podmate lessons` lists them.")
    position = await backend.kafka.signal(device.pod, signals.ForgetAsked(device.member, lesson, only))

    async def gone() -> bool:
        return not await lessons.is_in_force(backend.db, device.pod, lesson)

    return json_response(Acknowledged(position), await status_once(gone))


@routes("GET /v1/graph", "The pod's graph", PodGraph, query={"mode": Mode})
async def graph(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    mode = request.query_params.get("mode", "whole")
    if mode not in get_args(Mode):
        raise HTTPException(400, f"Bad request: `mode` must be one of {', '.join(get_args(Mode))}.")
    drawn = await eventually(lambda: pods.graph(backend.db, device.pod), PROJECTION_SECONDS)
    if drawn is None:
        raise HTTPException(503, NOT_PROJECTED)
    nodes, edges = ([part for part in parts if mode in part.modes] for parts in (drawn.nodes, drawn.edges))
    return json_response(replace(drawn, nodes=nodes, edges=edges))


@routes("GET /v1/graph/{question}", "Walk the graph from `about`", list[Node], query={"about": str}, path=Question)
async def ask(request: Request) -> Response:
    device = await caller(request)
    question = request.path_params["question"]
    if question not in traversal.WALKS:
        raise HTTPException(404, f"The questions are: {', '.join(traversal.WALKS)}.")
    start = traversal.WALKS[question].start
    about = request.query_params.get("about")
    if not about:
        raise HTTPException(400, f"Bad request: `about` must name one {start}.")
    nodes = await traversal.ask(backend_of(request).db, device.pod, question, about)
    if nodes is None:
        raise HTTPException(
            404, f"The graph has no {start} by that name or id: `podmate graph --json` lists its nodes."
        )
    return json_response(nodes)
