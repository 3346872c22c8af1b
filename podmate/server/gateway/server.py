"""Runs the gateway."""

import asyncio
import resource
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import uvicorn
from pymongo.errors import PyMongoError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp

from connectors.files import free_space
from podmate import settings
from podmate.server.accounts.access import Gateway
from podmate.server.backend import MONGO_DOWN, Backend
from podmate.server.gateway import tls
from podmate.server.gateway.feeds.cards import Feed
from podmate.server.gateway.feeds.replays import Replays
from podmate.server.gateway.limits import Limits
from podmate.server.gateway.placing import Placing
from podmate.server.gateway.requests import json_response
from podmate.server.gateway.routes.metrics import Measured, Metrics
from podmate.server.gateway.routes.page import PAGE_ROUTES, is_browsing, not_found
from podmate.server.gateway.routes.reports import Remembered
from podmate.server.gateway.routes.room import find_rooms
from podmate.server.gateway.routes.table import ROUTES
from podmate.server.gateway.stopping import answered_when_stopped
from podmate.server.gateway.tls_port import TlsPort, refusal
from schemas.names import BadName
from streams.kafka.client import KafkaUnavailable, TooLarge


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if error.status_code in (404, 405) and is_browsing(request):
            return not_found(request, error)
        return json_response({"error": error.detail}, error.status_code, dict(error.headers or {}))
    if isinstance(error, ClientDisconnect):
        return json_response({"error": "The body ended early."}, 400)
    if isinstance(error, BadName):
        return json_response({"error": str(error)}, 400)
    if isinstance(error, TooLarge):
        return json_response({"error": str(error)}, 413)
    # Members are not told where the servers are.
    cause = MONGO_DOWN if isinstance(error, PyMongoError) else "Kafka did not answer, so try again shortly."
    if free_space.has_less_than(free_space.ROOM_BYTES, settings.data_folder()):
        cause = "Its disk is full: it carries on when whoever runs it has made room."
    return json_response({"error": f"The server is not ready. {cause}"}, 503, {"Retry-After": "2"})


def allow_many_connections() -> None:
    """Each sidecar holds two streams, and many systems start a process with room for only 256 or 1,024 files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, and refuses more than 10,240.
    most = max(soft, 10_240) if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, to see whether it should stop. A tick renews the Date header."""
        while not (self.stopping.is_set() or await self.on_tick(0)):
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self.stopping.wait()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are handled for every kind of process alike, by cancelling it."""
        yield

    def protocol(self, config: uvicorn.Config) -> Callable[[], asyncio.Protocol]:
        """For a connection that uvicorn did not accept itself, but ends with its own."""
        config.load()
        protocol: Callable[..., asyncio.Protocol] = config.http_protocol_class
        return partial(protocol, config=config, server_state=self.server_state, app_state={})


def _config(app: ASGIApp) -> uvicorn.Config:
    app = answered_when_stopped(app)
    # No access log: nothing that a client sends, a misplaced token least of all, is written down.
    return uvicorn.Config(app, access_log=False, log_config=None, lifespan="off", timeout_graceful_shutdown=2)


async def serve(backend: Backend, listener: socket.socket, url: str, on_ready: Callable[[], None]) -> None:
    """Runs until cancelled, and then lets the requests under way finish."""
    allow_many_connections()
    errors = (HTTPException, ClientDisconnect, BadName, KafkaUnavailable, TooLarge, PyMongoError)
    app = Starlette(routes=[*ROUTES, *PAGE_ROUTES], exception_handlers=dict.fromkeys(errors, _error))
    app.state.metrics = metrics = Metrics()
    app.state.limits = Limits()
    app.state.backend = backend
    app.state.feed = feed = Feed(backend, metrics.card_seconds.observe)
    app.state.remembered = Remembered(backend, feed)
    app.state.replays = Replays(backend)
    # Behind a TLS proxy, a redirect to the path without its slash would name plain HTTP.
    app.router.redirect_slashes = False
    app.state.rooms = find_rooms()
    secured = await tls.choose(backend.access.db, listener.getsockname()[0], url)
    await backend.access.announce(Gateway(url, secured.pinned if secured else ""))
    server = _Server(_config(Measured(Placing(app), metrics)))
    accepting = None
    if secured:
        port = TlsPort(secured.context, server.protocol(server.config), server.protocol(_config(refusal(url))))
        accepting = asyncio.create_task(port.accept(listener))
    http = asyncio.create_task(server.serve([] if secured else [listener]))
    watching = asyncio.create_task(feed.lag.watch_kafka())
    try:
        on_ready()
        await feed.log.run()
    finally:
        watching.cancel()
        if accepting:
            accepting.cancel()
        feed.close()
        server.stopping.set()
        await http
