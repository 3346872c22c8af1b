"""Serves the built Team memory page."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

BUILT = Path(__file__).parents[1] / "page"

_HEADERS = {
    # The assets are named by their content, so a page that is always checked can never be stale.
    "Cache-Control": "no-cache",
    # The page holds a token: it runs only its own script, talks only to this gateway, and cannot be framed.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


async def index(request: Request) -> Response:
    if not (BUILT / "index.html").exists():
        return PlainTextResponse("The page has not been built: run `make setup`.\n", 503)
    return FileResponse(BUILT / "index.html", headers=_HEADERS)


PAGE_ROUTES = [
    Route("/", index),
    Route("/join", index),
    Mount("/assets", StaticFiles(directory=BUILT / "assets", check_dir=False)),
]
