"""Shows a server's page on this machine's loopback, since a browser cannot be given a pin.

It passes each request on over the pinned connection. It holds no token: the page sends its own.
"""

import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

import httpx

from connectors.gateway.connection import connect, unreachable
from schemas.codec import encode
from schemas.fields import MAX_BODY_BYTES

HOST = "127.0.0.1"

_PASSED_ON = ("accept", "authorization", "content-type", "if-modified-since", "if-none-match")
_OF_ONE_HOP = ("connection", "keep-alive", "transfer-encoding")


class PageRelay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, server: str, certificate: str, port: int) -> None:
        self.gateway = server
        self.http = connect(server, certificate)
        self.used_at = time.monotonic()
        super().__init__((HOST, port), _Handler)

    def server_bind(self) -> None:
        """HTTPServer's own also looks this machine's name up, which can take half a minute."""
        TCPServer.server_bind(self)

    def serve_until_idle(self, seconds: float) -> None:
        """An open page is never idle: its stream has keep-alives, and it keeps asking while the server is away."""
        self.timeout = seconds / 10
        while time.monotonic() - self.used_at < seconds:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: PageRelay
    timeout = 60

    def _relay(self) -> None:
        self.server.used_at = time.monotonic()
        port = self.server.server_address[1]
        length = self.headers.get("Content-Length", "0")
        # Or a web site could point its own name at loopback, and read what the server shows without a token.
        if self.headers.get("Host") not in (f"{HOST}:{port}", f"localhost:{port}") or not self.path.startswith("/"):
            self._refuse(421, "Open the link that `podmate page` printed.")
        elif not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self._refuse(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
        else:
            self._pass_on(self.rfile.read(int(length)))

    do_GET = do_HEAD = do_POST = do_DELETE = _relay

    def _pass_on(self, body: bytes) -> None:
        http = self.server.http
        gateway = self.server.gateway
        headers = {name: value for name in _PASSED_ON if (value := self.headers.get(name))}
        try:
            request = http.build_request(self.command, gateway + self.path, headers=headers, content=body)
            response = http.send(request, stream=True)
        except httpx.RequestError as error:
            self._refuse(502, str(unreachable(gateway, error, is_pinned=True)))
            return
        try:
            # Either side may leave in the middle of a stream, and the page then connects again.
            with suppress(httpx.RequestError, OSError):
                self._answer(response)
        finally:
            response.close()

    def _answer(self, response: httpx.Response) -> None:
        self.send_response_only(response.status_code)
        for name, value in response.headers.multi_items():
            if name not in _OF_ONE_HOP:
                self.send_header(name, value)
        self.end_headers()
        for chunk in response.iter_raw():
            self.wfile.write(chunk)
            self.server.used_at = time.monotonic()

    def _refuse(self, status: int, message: str) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(encode({"error": message}))
