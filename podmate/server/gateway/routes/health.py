"""Whether the server is well."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, json_response
from podmate.server.health import running
from schemas.text import listed
from schemas.topics import SIGNALS

routes = Routes()


@routes("GET /healthz", "Whether the stores answer and the workers run", dict[str, str], public=True)
async def health(request: Request) -> Response:
    answer = await ready(request)
    workers = await running(backend_of(request).access.db)
    if stopped := [stage for stage in ("decide", "publish", "project") if not workers[stage]]:
        raise HTTPException(503, f"The server is falling behind: no worker runs {listed(stopped)}.")
    return answer


@routes("GET /readyz", "Whether Kafka and MongoDB answer", dict[str, str], public=True)
async def ready(request: Request) -> Response:
    """A gateway can take reports while the workers are away, so this is the one for a load balancer."""
    backend = backend_of(request)
    await backend.db.command("ping")
    await backend.kafka.end(SIGNALS, 0)
    return json_response({"status": "ok"})
