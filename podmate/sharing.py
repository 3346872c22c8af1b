"""`podmate screen`: takes a picture a second, and sends what was read from it, or if asked the picture itself.

The commands that limit what is shared of a checkout are in `commands/sharing.py`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from PIL.Image import Image

from connectors.client import Client, Unreachable
from connectors.git.config import RepoConfig
from podmate.joined import Joined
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

    def __init__(self, client: Client, is_private: Callable[[str], bool]) -> None:
        self.client, self._is_private, self._gate, self._reader = client, is_private, ChangeGate(), local_reader()
        self._seen: Observation | None = None
        self._sent: Observation | None = None
        self._sent_at = 0.0

    def __call__(self, picture: Image) -> None:
        if self._gate.wants(picture, time.monotonic()):
            self._seen = self._reader.read(picture).observation
        if self._seen and self._seen.file and self._is_private(self._seen.file):
            self._seen = Observation("other")
        if self._seen and (self._seen != self._sent or time.monotonic() - self._sent_at >= HEARTBEAT_SECONDS):
            self.client.observe(ObservationRequest(self._seen))
            if self._seen != self._sent:
                warn(f"Sent: {in_a_phrase(self._seen)}")
            self._sent, self._sent_at = self._seen, time.monotonic()


def share(take: Callable[[], Image], joined: Joined, send_pictures: bool, stop: Event) -> None:
    """Runs until stopped or unlinked, and then withdraws the screen. Nothing is kept for later while offline."""
    client, personal, told = joined.client(), joined.personal, ""

    def is_private(name: str) -> bool:
        return RepoConfig(private=personal.read().ignore).ignores(name.lstrip("/"))

    send = Frames(client) if send_pictures else Observations(client, is_private)
    try:
        while not stop.is_set() and joined.is_still_linked():
            started, hitch = time.monotonic(), ""
            try:
                if joined.pause.is_on():
                    hitch = "Sharing is paused, so the screen is not looked at: `podmate resume` starts it again."
                elif not joined.is_asked_to_stop():
                    send(take())
            except Unreachable as error:
                hitch = f"{error} Still trying."
            if hitch and hitch != told:
                warn(told := hitch)
            stop.wait(max(started + 1 - time.monotonic(), 0.05))
    finally:
        # If this fails, the observation expires.
        with suppress(PodmateError):
            client.stop_sharing()
