"""Serves the built Team memory page."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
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
_NOT_FOUND = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Podmate: no such page</title>
<body style="margin: 0; padding: 4rem 1.25rem; background: #f5f6f8; color: #0f172a; font: 1rem/1.5 system-ui">
<main style="margin: auto; max-width: 32rem">
<h1 style="font-size: 1.25rem">There is no page at this address</h1>
<p>If you were sent an invite, check that you have the whole link.</p>
<p><a href="{home}" style="color: inherit">Go to your pods</a></p>
</main>
</html>
"""


async def index(request: Request) -> Response:
    if not (BUILT / "index.html").exists():
        return PlainTextResponse("The page has not been built: run `make setup`.\n", 503)
    livekit = rooms_of(request).livekit
    policy = _POLICY.format(" ".join(["'self'", *(livekit.origins if livekit else ())]))
    return FileResponse(BUILT / "index.html", headers=_HEADERS | {"Content-Security-Policy": policy})


def is_browsing(request: Request) -> bool:
    """Programs get JSON at any address, and so does everyone under /v1."""
    return "text/html" in request.headers.get("accept", "") and not f"{request.url.path}/".startswith("/v1/")


def not_found(request: Request, error: HTTPException) -> Response:
    # A relative link, since a proxy may serve the gateway under any path.
    home = "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"
    headers = _HEADERS | {"Content-Security-Policy": _POLICY.format("'none'")} | dict(error.headers or {})
    return HTMLResponse(_NOT_FOUND.format(home=home), error.status_code, headers)


PAGE_ROUTES = [
    Route("/", index),
    Route("/join", index),
    Mount("/assets", StaticFiles(directory=BUILT / "assets", check_dir=False)),
]
