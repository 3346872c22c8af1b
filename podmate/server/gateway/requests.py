"""What every route needs: who is asking, a validated body, and errors that name their cause."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend, eventually
from podmate.server.gateway.feeds.log_reader import LogReader
from podmate.server.gateway.limits import Limits
from podmate.server.gateway.placing import place
from projections.folds.records import Document
from projections.queries import pods
from projections.queries.presence import is_paused
from schemas.codec import decode, encode
from schemas.errors import Undecodable
from schemas.text import printable_json

T = TypeVar("T")

SMALL_BODY_BYTES = 4096
PROJECTION_SECONDS = 3
NOT_PROJECTED = "This pod is not in MongoDB yet: try again shortly, and check that the workers are running."


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


def limits_of(request: Request) -> Limits:
    limits: Limits = request.app.state.limits
    return limits


def _log_of(request: Request) -> LogReader:
    log: LogReader = request.app.state.feed.log
    return log


def count_stranger(request: Request) -> None:
    """Those with no good token share their address's allowance, which no member's requests draw on."""
    limits_of(request).requests.count(f"from {request.client.host if request.client else ''}")


def token_of(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def caller(request: Request) -> Device:
    """The pod and the member come from the token, and never from the request."""
    if device := await backend_of(request).access.authenticate(token_of(request)):
        limits_of(request).requests.count(device.id)
        place(request, backend_of(request).kafka.partition_of(device.pod))
        await _log_of(request).serve(device.pod)
        return device
    count_stranger(request)
    message = "This device's token is missing, unknown or revoked: ask for a new invite and run `podmate join` again."
    raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def writer(request: Request) -> Device:
    """The caller, whose pod must be one that can change."""
    device = await caller(request)
    refuse_replay(await pods.pod(backend_of(request).db, device.pod))
    return device


async def sharer(request: Request) -> Device:
    """The caller, who must not have paused: what their other devices send meanwhile is never stored."""
    device = await caller(request)
    refuse_replay(pod := await pods.pod(backend_of(request).db, device.pod))
    refuse_paused(pod, device)
    return device


async def bytes_of(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def body_of(request: Request, kind: type[T], limit: int = SMALL_BODY_BYTES, empty: bytes = b"") -> T:
    """`empty` stands in for a body that may be left out."""
    try:
        return decode(await bytes_of(request, limit) or empty, kind)
    except Undecodable as error:
        raise HTTPException(400, f"Bad request: {error}.") from None


def flag(request: Request, name: str) -> bool:
    if (given := request.query_params.get(name, "false")) not in ("true", "false"):
        raise HTTPException(400, f"Bad request: `{name}` must be true or false.")
    return given == "true"


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    body = printable_json(encode(value))
    return Response(body, status, {"Cache-Control": "no-store"} | (headers or {}), "application/json")


async def status_once(shown: Callable[[], Awaitable[bool]]) -> int:
    """For a signal that Kafka has: 200 once Mongo shows its effect, and 202 if that is late."""
    return 200 if await eventually(shown, PROJECTION_SECONDS) else 202


def event_stream(request: Request, device: Device, events: AsyncGenerator[bytes, None]) -> Response:
    async def served() -> AsyncIterator[bytes]:
        with _log_of(request).streaming(device.pod):
            async with aclosing(events):
                async for event in events:
                    yield event

    sent = limits_of(request).stream(device.id, served())
    return StreamingResponse(sent, 200, {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}, "text/event-stream")


def refuse_replay(document: Document | None) -> None:
    if document and document["replay"]:
        raise HTTPException(409, "This pod is a replay, and takes no work or answers: use `podmate tail` or `status`.")


def refuse_paused(document: Document | None, device: Device) -> None:
    if is_paused(document, device.member):
        raise HTTPException(423, "You have paused sharing: `podmate resume` starts it again.")
