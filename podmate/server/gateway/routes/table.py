"""Every route of the API, and the two that describe it."""

from functools import cache
from typing import Any, Literal

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.gateway.openapi import describe
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import json_response
from podmate.server.gateway.routes import (
    admission,
    diffs,
    endings,
    health,
    memory,
    metrics,
    mutes_and_pauses,
    neighbours,
    replay,
    reports,
    room,
    screens,
    status,
    tasks,
)
from schemas.catalog import CATALOG, json_schema

routes = Routes()


@routes("GET /openapi.json", "This document", dict[str, Any], public=True)
async def openapi(request: Request) -> Response:
    return json_response(document())


@routes("GET /v1/schemas/{name}", "A JSON Schema", dict[str, Any], path=Literal[*CATALOG], public=True)
async def schema(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in CATALOG:
        raise HTTPException(404, f"The schemas are: {', '.join(CATALOG)}.")
    return json_response(json_schema(name))


_MODULES = (
    reports,
    health,
    metrics,
    admission,
    status,
    neighbours,
    memory,
    diffs,
    endings,
    mutes_and_pauses,
    screens,
    tasks,
    room,
    replay,
)
_ALL: list[Routes] = [*(module.routes for module in _MODULES), routes]

OPERATIONS = [operation for some in _ALL for operation in some.operations]
ROUTES = [route for some in _ALL for route in some.served]


@cache
def document() -> dict[str, Any]:
    return describe(OPERATIONS)
