"""Hands an agent's searches and fetches to the sidecar, which reduces them before anything is kept or sent.

A datagram on the loopback interface never blocks the hook, and leaves no address on disk. It carries a secret from the
cache, which only this user can read.
"""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from threading import Event

MAX_BYTES = 8_192
LOOPBACK = "127.0.0.1"


def hand_over(port: int, secret: str, research: list[tuple[str, str]]) -> None:
    """What is too long is dropped. Cut short, it could lose the very word that marks it as sensitive."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.setblocking(False)
        for topic, address in research:
            if len(data := json.dumps([secret, topic, address]).encode()) <= MAX_BYTES:
                sender.sendto(data, (LOOPBACK, port))


def receiver() -> tuple[socket.socket, str]:
    """A socket on a free port, and its secret."""
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.bind((LOOPBACK, 0))
    listener.settimeout(5)
    return listener, os.urandom(16).hex()


def received(listener: socket.socket, secret: str, stop: Event) -> Iterator[tuple[str, str]]:
    from hmac import compare_digest

    while not stop.is_set():
        try:
            given, topic, address = json.loads(listener.recv(MAX_BYTES))
            genuine = compare_digest(given, secret)
        except (OSError, ValueError, TypeError, RecursionError):
            continue
        if genuine:
            yield topic, address
