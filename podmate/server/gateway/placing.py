"""Lets a load balancer send all of a partition's pods to one gateway, which then reads no other part of the log."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "podmate_partition"


def place(request: Request, partition: int) -> None:
    """Only behind a proxy, and only for a client that does not have it right already."""
    if "x-forwarded-for" in request.headers and request.cookies.get(COOKIE) != str(partition):
        request.scope[COOKIE] = partition


class Placing:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def placed(message: Message) -> None:
            if message["type"] == "http.response.start" and COOKIE in scope:
                cookie = f"{COOKIE}={scope[COOKIE]}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self.app(scope, receive, placed)
