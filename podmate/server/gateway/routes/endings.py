"""The route for the report on how cards ended."""

from datetime import datetime, timedelta, timezone

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, caller, json_response
from projections.queries import report
from schemas.domain.mutes import MAX_SECONDS
from schemas.http.report import DEFAULT_SECONDS, PodReport

MAX_OFFSET_MINUTES = 14 * 60

routes = Routes()


@routes(
    "GET /v1/report",
    "How the cards of the last `seconds` ended; days begin `offset` minutes before UTC's",
    PodReport,
    query={"seconds": int, "offset": int},
)
async def endings(request: Request) -> Response:
    device = await caller(request)
    seconds = _number(request, "seconds", DEFAULT_SECONDS, 1, MAX_SECONDS)
    offset = _number(request, "offset", 0, -MAX_OFFSET_MINUTES, MAX_OFFSET_MINUTES)
    now = datetime.now(timezone(timedelta(minutes=offset)))
    since = now - timedelta(seconds=seconds)
    return json_response(await report.of(backend_of(request).db, device.pod, device.member, since, now))


def _number(request: Request, name: str, default: int, least: int, most: int) -> int:
    given = request.query_params.get(name, str(default))
    if given.removeprefix("-").isdecimal() and len(given) < 12 and least <= int(given) <= most:
        return int(given)
    raise HTTPException(400, f"Bad request: `{name}` must be a whole number from {least:,} to {most:,}.")
