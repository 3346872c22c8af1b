"""A request that is still under way when the gateway stops is told to try again. uvicorn would answer it with 500."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from podmate.server.gateway.requests import json_response


def answered_when_stopped(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def sending(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await app(scope, receive, sending)
        except asyncio.CancelledError:
            if has_begun:
                raise
            error = {"error": "The server is restarting, so try again shortly."}
            await json_response(error, 503, {"Retry-After": "2"})(scope, receive, send)

    return guarded
