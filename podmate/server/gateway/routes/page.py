"""Serves the built Team memory page."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from podmate.server.gateway.routes.room import rooms_of

BUILT = Path(__file__).parents[3] / "page"

_HEADERS = {
    # The assets are named by their content, so a page that is always checked can never be stale.
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# The page holds a token: it runs only its own script, talks only to this gateway and its LiveKit, and cannot be framed.
_POLICY = (
    "default-src 'self'; connect-src {}; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


async def index(request: Request) -> Response:
    if not (BUILT / "index.html").exists():
        return PlainTextResponse("The page has not been built: run `make setup`.\n", 503)
    livekit = rooms_of(request).livekit
    policy = _POLICY.format(" ".join(["'self'", *(livekit.origins if livekit else ())]))
    return FileResponse(BUILT / "index.html", headers=_HEADERS | {"Content-Security-Policy": policy})


PAGE_ROUTES = [
    Route("/", index),
    Route("/join", index),
    Mount("/assets", StaticFiles(directory=BUILT / "assets", check_dir=False)),
]
