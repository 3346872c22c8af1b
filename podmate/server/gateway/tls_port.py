"""Accepts TLS, and answers plain HTTP on the same port with what to do about it.

Otherwise a device that joined over plain HTTP would see only a broken connection. From this machine's own loopback,
where nothing crosses a network, plain HTTP is still served: health checks and the operator's checkouts use it.
"""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from starlette.responses import Response

from connectors.gateway.addresses import is_loopback
from podmate.server.gateway.requests import json_response

FIRST_BYTE_SECONDS = 60
_TLS_HANDSHAKE = b"\x16"

log = logging.getLogger("podmate")

Factory = Callable[[], asyncio.Protocol]


class TlsPort(NamedTuple):
    context: ssl.SSLContext
    serving: Factory
    refusing: Factory

    async def accept(self, listener: socket.socket) -> None:
        """Runs until cancelled."""
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        listener.listen(socket.SOMAXCONN)
        connecting: set[asyncio.Task[None]] = set()
        while True:
            try:
                connection, (peer, *_) = await loop.sock_accept(listener)
            except OSError as error:
                log.warning("Cannot accept a connection: %s", error.strerror)
                await asyncio.sleep(0.1)
            else:
                connecting.add(task := asyncio.create_task(self._hand_over(connection, peer)))
                task.add_done_callback(connecting.discard)

    async def _hand_over(self, connection: socket.socket, peer: str) -> None:
        # A client that leaves, stays silent or refuses the certificate concerns no one else.
        with connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            is_tls = await _first_byte(connection) == _TLS_HANDSHAKE
            protocol = self.serving if is_tls or is_loopback(peer) else self.refusing
            handed = socket.socket(fileno=connection.detach())
            await asyncio.get_running_loop().connect_accepted_socket(
                protocol, handed, ssl=self.context if is_tls else None
            )


async def _first_byte(connection: socket.socket) -> bytes:
    """It stays there to be read."""
    loop = asyncio.get_running_loop()
    arrived = asyncio.Event()
    loop.add_reader(connection.fileno(), arrived.set)
    try:
        await asyncio.wait_for(arrived.wait(), FIRST_BYTE_SECONDS)
    finally:
        loop.remove_reader(connection.fileno())
    return connection.recv(1, socket.MSG_PEEK)


def refusal(url: str) -> Response:
    """It names no pin, since anyone on the way could change this answer."""
    message = (
        f"This server now speaks only TLS, at {url}. Your token is still good: upgrade Podmate on this machine, and in "
        "a joined checkout run the `podmate trust` line that `podmate doctor` shows the server's operator."
    )
    return json_response({"error": message}, 426, {"Upgrade": "TLS/1.2, HTTP/1.1"})
