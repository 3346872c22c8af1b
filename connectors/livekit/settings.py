"""Where LiveKit is, from the environment. The first three names are the ones that LiveKit's own tools read."""

import os
import re
from dataclasses import dataclass, field

from schemas.errors import PodmateError
from schemas.text import listed

REQUIRED = ("LIVEKIT_URL", "LIVEKIT_API_KEY", "LIVEKIT_API_SECRET")
PUBLIC_URL = "LIVEKIT_PUBLIC_URL"

# Strict, since the host goes into the page's Content-Security-Policy.
_ADDRESS = re.compile(
    r"(?:ws|http)(?P<secure>s?)://(?P<host>(?:[\w.-]+|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?)(?P<path>/[\w./~-]*)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class LiveKit:
    """The bridge connects to `url`, and members to `public_url`."""

    url: str
    public_url: str
    key: str
    secret: str = field(repr=False)

    @property
    def origins(self) -> tuple[str, str]:
        """A browser opens a WebSocket, and asks over HTTP why if that fails."""
        origin = "/".join(self.public_url.split("/")[:3])
        return origin, origin.replace("ws", "http", 1)


def configured() -> LiveKit | None:
    values = {name: os.environ.get(name, "").strip() for name in (*REQUIRED, PUBLIC_URL)}
    if not any(values.values()):
        return None
    if missing := [name for name in REQUIRED if not values[name]]:
        raise PodmateError(f"LiveKit is only partly set up: set {listed(missing)} on the server too.")
    url = _websocket("LIVEKIT_URL", values["LIVEKIT_URL"])
    public_url = _websocket(PUBLIC_URL, values[PUBLIC_URL]) if values[PUBLIC_URL] else url
    return LiveKit(url, public_url, values["LIVEKIT_API_KEY"], values["LIVEKIT_API_SECRET"])


def _websocket(name: str, address: str) -> str:
    parts = _ADDRESS.fullmatch(address)
    if parts is None or not 0 < int(parts["port"] or 1) < 65_536:
        # Not quoted: it may be the secret, in the wrong variable.
        raise PodmateError(f"{name} is not a LiveKit address: write it as wss://host or ws://host:port.")
    return f"ws{parts['secure'].lower()}://{parts['host']}{(parts['path'] or '').rstrip('/')}"
