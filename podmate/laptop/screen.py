"""`podmate screen`: takes a picture a second, and sends what was read from it, or if asked the picture itself.

The commands that limit what is shared of a checkout are in `commands/sharing.py` and `commands/pausing.py`.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from PIL.Image import Image

from connectors.gateway.client import Client, Paused
from connectors.gateway.connection import Unreachable
from connectors.gateway.remote_pause import refuse_while_paused
from connectors.git.repo_settings import RepoConfig
from podmate.laptop.joined import Joined
from podmate.laptop.status import in_a_phrase
from podmate.terminal import warn
from schemas.domain.screens import HEARTBEAT_SECONDS, Observation
from schemas.errors import PodmateError
from schemas.http.bodies import ObservationRequest
from streams.vision.changes import ChangeGate
from streams.vision.pictures import as_jpeg
from streams.vision.readers import local_reader

STILL_SECONDS = 4
"""A picture that has not changed at all is sent only this often."""

_PAUSED = "Sharing is paused, so the screen is not looked at: `podmate resume` starts it again."


class Frames:
    """The server reads the screen."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._jpeg = self._sent = b""
        self._sent_at = 0.0

    def look(self, picture: Image) -> None:
        self._jpeg = as_jpeg(picture)

    def send(self) -> None:
        if self._jpeg != self._sent or time.monotonic() - self._sent_at >= STILL_SECONDS:
            self.client.frame(self._jpeg)
            self._sent = self._jpeg
            self._sent_at = time.monotonic()

    def forget(self) -> None:
        self._sent = b""


class Observations:
    """This machine reads it, always by OCR, so that no picture leaves it even if a Gemini key is set."""

    def __init__(self, client: Client, is_private: Callable[[str], bool]) -> None:
        self.client = client
        self._is_private = is_private
        self._gate = ChangeGate()
        self._reader = local_reader()
        self._seen: Observation | None = None
        self._sent: Observation | None = None
        self._sent_at = 0.0

    def look(self, picture: Image) -> None:
        if self._gate.wants(picture, time.monotonic()):
            self._seen = self._reader.read(picture).observation
        if self._seen and self._seen.file and self._is_private(self._seen.file):
            self._seen = Observation("other")

    def send(self) -> None:
        if self._seen and (self._seen != self._sent or time.monotonic() - self._sent_at >= HEARTBEAT_SECONDS):
            self.client.observe(ObservationRequest(self._seen))
            if self._seen != self._sent:
                warn(f"Sent: {in_a_phrase(self._seen)}")
            self._sent = self._seen
            self._sent_at = time.monotonic()

    def forget(self) -> None:
        self._sent = None


def share(take: Callable[[], Image], joined: Joined, send_pictures: bool, stop: Event) -> None:
    """Runs until stopped or unlinked, and then withdraws the screen. Nothing is kept for later while offline."""
    client = joined.client()
    personal = joined.personal
    told = ""

    def is_private(name: str) -> bool:
        return RepoConfig(private=personal.read().ignore).ignores(name.lstrip("/"))

    def is_held() -> bool:
        return joined.pause.holds_back() or joined.lock.is_asked_to_stop()

    is_refused = False
    sender = Frames(client) if send_pictures else Observations(client, is_private)
    try:
        while not stop.is_set() and joined.is_still_linked():
            started = time.monotonic()
            hitch = ""
            try:
                if joined.pause.is_on():
                    hitch = _PAUSED
                    sender.forget()
                elif joined.pause.holds_back():
                    hitch = f"Cannot write to {joined.folder}, so nothing is sent until that is mended."
                elif not is_held():
                    if is_refused:
                        refuse_while_paused(client)
                    is_refused = False
                    sender.look(take())
                    # Reading takes a while, and a pause may have come meanwhile.
                    if not is_held():
                        sender.send()
            except Unreachable as error:
                is_refused |= isinstance(error, Paused)
                sender.forget()
                hitch = f"{error} Still trying."
            if hitch and hitch != told:
                warn(told := hitch)
            stop.wait(max(started + 1 - time.monotonic(), 0.05))
    finally:
        # If this fails, the observation expires.
        with suppress(PodmateError):
            client.stop_sharing()
