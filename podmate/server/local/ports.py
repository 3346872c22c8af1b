"""Ports on loopback."""

import socket
from contextlib import suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_port(remembered: Path) -> int:
    """The same port as last time if it is free, so that pasted commands keep working."""
    with suppress(OSError, ValueError):
        last = int(remembered.read_text())
        socket.create_server((LOOPBACK, last)).close()
        return last
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
    remembered.write_text(str(port))
    return port


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
