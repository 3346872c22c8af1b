"""Where LiveKit is, from the environment."""

import os
import re
from dataclasses import dataclass, field

from schemas.environment import LIVEKIT_KEY, LIVEKIT_PUBLIC_URL, LIVEKIT_SECRET, LIVEKIT_URL
from schemas.errors import PodmateError
from schemas.text import listed

REQUIRED = (LIVEKIT_URL, LIVEKIT_KEY, LIVEKIT_SECRET)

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
    url, key, secret, public = (setting.read(os.environ) for setting in (*REQUIRED, LIVEKIT_PUBLIC_URL))
    if not (url or key or secret or public):
        return None
    if missing := [setting.name for setting in REQUIRED if not setting.read(os.environ)]:
        raise PodmateError(f"LiveKit is only partly set up: set {listed(missing)} on the server too.")
    url = _websocket(LIVEKIT_URL.name, url)
    return LiveKit(url, _websocket(LIVEKIT_PUBLIC_URL.name, public) if public else url, key, secret)


def _websocket(name: str, address: str) -> str:
    parts = _ADDRESS.fullmatch(address)
    if parts is None or not 0 < int(parts["port"] or 1) < 65_536:
        # Not quoted: it may be the secret, in the wrong variable.
        raise PodmateError(f"{name} is not a LiveKit address: write it as wss://host or ws://host:port.")
    return f"ws{parts['secure'].lower()}://{parts['host']}{(parts['path'] or '').rstrip('/')}"
