"""Declares a route once, beside its handler. The gateway and the OpenAPI document are both made from that."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from schemas.fields import Digest

TEXT, IMAGE = "text/plain", "image/*"

Endpoint = Callable[[Request], Awaitable[Response]]


class Stream(NamedTuple):
    """Server-sent events, each with one of these as its data."""

    of: Any


class Operation(NamedTuple):
    """`route` is a method and a path. `takes` and `gives` are types, or a media type.

    `query` and `path` give the parameters' types. A `public` one needs no token.
    """

    route: str
    summary: str
    gives: Any = None
    statuses: tuple[int, ...] = (200,)
    takes: Any = None
    query: dict[str, Any] | None = None
    path: Any = Digest
    public: bool = False
    needs_body: bool = True


class Routes:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.served: list[Route] = []

    def __call__(self, route: str, summary: str, gives: Any = None, **more: Any) -> Callable[[Endpoint], Endpoint]:
        """A decorator, which takes the fields of an `Operation`."""

        def add(endpoint: Endpoint) -> Endpoint:
            method, path = route.split()
            self.operations.append(Operation(route, summary, gives, **more))
            self.served.append(Route(path, endpoint, methods=[method]))
            return endpoint

        return add
