"""`podmate screen`: takes a picture a second, and sends it or only what was read from it."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from PIL.Image import Image

from connectors.client import Client, Unreachable
from podmate.status import in_a_phrase
from podmate.terminal import warn
from schemas.api import ObservationRequest
from schemas.errors import PodmateError
from schemas.screens import HEARTBEAT_SECONDS, Observation
from streams.vision.changes import ChangeGate
from streams.vision.pictures import as_jpeg
from streams.vision.readers import local_reader

STILL_SECONDS = 4
"""A picture that has not changed at all is sent only this often."""


class Frames:
    """The server reads the screen."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._last, self._sent_at = b"", 0.0

    def __call__(self, picture: Image) -> None:
        jpeg = as_jpeg(picture)
        if jpeg != self._last or time.monotonic() - self._sent_at >= STILL_SECONDS:
            self.client.frame(jpeg)
            self._last, self._sent_at = jpeg, time.monotonic()


class Observations:
    """This machine reads it, always by OCR, so that no picture leaves it even if a Gemini key is set."""

    def __init__(self, client: Client) -> None:
        self.client, self._gate, self._reader = client, ChangeGate(), local_reader()
        self._seen: Observation | None = None
        self._sent: Observation | None = None
        self._sent_at = 0.0

    def __call__(self, picture: Image) -> None:
        if self._gate.wants(picture, time.monotonic()):
            self._seen = self._reader.read(picture).observation
        if self._seen and (self._seen != self._sent or time.monotonic() - self._sent_at >= HEARTBEAT_SECONDS):
            self.client.observe(ObservationRequest(self._seen))
            if self._seen != self._sent:
                warn(f"Sent: {in_a_phrase(self._seen)}")
            self._sent, self._sent_at = self._seen, time.monotonic()


def share(take: Callable[[], Image], client: Client, local: bool, stop: Event) -> None:
    """Runs until stopped, and then withdraws the screen. Nothing is kept for later while the server is away."""
    send, away = (Observations if local else Frames)(client), False
    try:
        while not stop.is_set():
            started = time.monotonic()
            try:
                send(take())
            except Unreachable as error:
                if not away:
                    warn(f"{error} Still trying.")
                away = True
            stop.wait(max(started + 1 - time.monotonic(), 0.05))
    finally:
        # If this fails, the observation expires.
        with suppress(PodmateError):
            client.stop_sharing()
