"""Where the gateway listens, and where members reach it."""

import errno
import socket
from urllib.parse import urlsplit

from connectors.gateway.addresses import is_loopback
from schemas.errors import PodmateError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PodmateError(f"Port {port} is taken: stop what is using it, or choose another with --port.") from None
        raise PodmateError(
            f"Cannot listen on {host} port {port} ({error.strerror}): check --host and --port."
        ) from None


def public_url(host: str, port: int, given: str | None) -> str:
    """The address that goes into invites. Listening beyond this machine takes both options, so it is never a slip."""
    try:
        if given:
            parts = urlsplit(given)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not any(parts[3:]):
                return parts.geturl().rstrip("/")
        elif is_loopback(host):
            return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    except ValueError:
        pass
    if given:
        raise PodmateError("--public-url must be an http or https address, such as https://podmate.example.com.")
    raise PodmateError(f"--host {host} also needs --public-url, where teammates will reach it: https://NAME:{port}.")
