"""The routes by which a member sees a teammate's unpushed change."""

import secrets

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import eventually
from podmate.server.gateway.feeds.diffs import Diffs
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import (
    PROJECTION_SECONDS,
    backend_of,
    body_of,
    caller,
    json_response,
    limits_of,
    sharer,
    writer,
)
from projections.folds.records import Document
from projections.queries import pods
from projections.views.open_cards import is_muted
from schemas import signals
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS
from schemas.http.bodies import Acknowledged
from schemas.http.diffs import MAX_SEALED_BYTES, DiffAnswer, DiffRequest, DiffRequested

POLL_SECONDS = 1

routes = Routes()


@routes(
    "POST /v1/interventions/{id}/diff", "Ask to see the other side", DiffRequested, statuses=(202,), takes=DiffRequest
)
async def ask(request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, DiffRequest)
    raised = await _open_card(request, device)
    author = next((one for one in raised["engineers"] if one != device.member), device.member)
    mutes = await pods.mutes(backend_of(request).db, device.pod, author)
    if is_muted(convert(raised, Intervention), author, mutes):
        raise HTTPException(409, f"{author} has muted this card, and so cannot be asked here.")
    limits_of(request).diffs.count(device.id)
    name = secrets.token_hex(16)
    wanted = signals.DiffWanted(name, device.member, device.id, body.key, raised["id"], body.whole)
    await backend_of(request).kafka.signal(device.pod, wanted)
    return json_response(DiffRequested(name, raised["id"], body.whole, device.member, author, body.key), 202)


@routes("POST /v1/interventions/{id}/share", "Tell the others that I show my side", Acknowledged, statuses=(202,))
async def share(request: Request) -> Response:
    device = await sharer(request)
    raised = await _open_card(request, device)
    position = await backend_of(request).kafka.signal(device.pod, signals.CardShared(device.member, raised["id"]))
    return json_response(Acknowledged(position), 202)


@routes("POST /v1/diffs/{id}", "Answer a request, as its author", statuses=(204,), takes=DiffAnswer)
async def answer(request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, DiffAnswer, 2 * MAX_SEALED_BYTES)

    async def taken() -> signals.DiffGiven | None:
        """Another gateway may have read the request from the log a moment before this one."""
        asked = _diffs(request).answer(request.path_params["id"], device, body)
        return signals.DiffGiven(device.member, asked.member, asked.intervention) if asked else None

    if (given := await taken()) is None:
        await request.app.state.feed.recall_requests(device.pod)
    if (given := given or await eventually(taken, POLL_SECONDS)) is None:
        raise HTTPException(404, "No such request waits for your answer.")
    if body.sealed:
        await backend_of(request).kafka.signal(device.pod, given)
    return Response(status_code=204)


@routes("GET /v1/diffs/{id}", "The answer to my request, once; 204 until then", DiffAnswer, statuses=(200, 204))
async def fetch(request: Request) -> Response:
    found = await _diffs(request).fetch(request.path_params["id"], await caller(request), POLL_SECONDS)
    # A new connection may reach the gateway that has it.
    return json_response(found) if found else Response(status_code=204, headers={"Connection": "close"})


def _diffs(request: Request) -> Diffs:
    diffs: Diffs = request.app.state.feed.diffs
    return diffs


async def _open_card(request: Request, device: Device) -> Document:
    db = backend_of(request).db
    raised = await eventually(lambda: pods.intervention(db, device.pod, request.path_params["id"]), PROJECTION_SECONDS)
    if raised is None:
        raise HTTPException(404, "This pod has no card with that id: `podmate status` lists the open ones.")
    if device.member not in raised["engineers"]:
        raise HTTPException(403, "A change is shown only to the members that its card names.")
    if not KINDS[raised["kind"]].pairs_checkouts:
        raise HTTPException(400, "That card is not between two checkouts, so there is no change to show.")
    if raised["status"] != "open":
        raise HTTPException(410, "That card is not open, and a change is shown only while its card is.")
    return raised
