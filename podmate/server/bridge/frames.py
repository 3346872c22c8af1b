"""Samples a room's screen shares into `podmate.frames`."""

import asyncio
import logging
import time
from contextlib import aclosing

from livekit import rtc

from connectors.livekit.screens import Screens, picture_of
from connectors.livekit.session import Session
from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.rooms.roster import admitted
from projections.queries import pods
from projections.queries.presence import is_paused
from streams.kafka.client import KafkaUnavailable
from streams.vision.pictures import as_jpeg

SAMPLE_SECONDS = 1.0

log = logging.getLogger("podmate")


class Sampler:
    """Outlives a session, to end the shares that did not come back."""

    def __init__(self, backend: Backend, pod: str) -> None:
        self._backend = backend
        self._pod = pod
        self._sent: dict[Device, tuple[rtc.VideoFrame, bytes]] = {}
        self._kafka_away = False

    async def run(self, session: Session) -> None:
        async with aclosing(Screens(session)) as screens:
            while True:
                started = time.monotonic()
                devices = await admitted(self._backend, self._pod, session.room.remote_participants)
                pod = await pods.pod(self._backend.db, self._pod) if devices else None
                devices = {identity: one for identity, one in devices.items() if not is_paused(pod, one.member)}
                frames = await screens.frames(devices)
                await self.send({devices[identity]: frame for identity, frame in frames.items()})
                await asyncio.sleep(started + SAMPLE_SECONDS - time.monotonic())

    async def send(self, frames: dict[Device, rtc.VideoFrame]) -> None:
        """Ends every other share. A frame that Kafka misses is dropped, but an end is tried again."""
        try:
            for device in self._sent.keys() - frames.keys():
                await self._backend.kafka.frame(device.pod, device.member, device.id, None)
                del self._sent[device]
            for device, frame in frames.items():
                if device not in self._sent or self._sent[device][0] is not frame:
                    self._sent[device] = frame, await asyncio.to_thread(_encoded, frame)
                await self._backend.kafka.frame(device.pod, device.member, device.id, self._sent[device][1])
        except KafkaUnavailable as error:
            if not self._kafka_away:
                log.warning("%s: frames are dropped for now. %s", self._pod, error)
            self._kafka_away = True
        else:
            self._kafka_away = False


def _encoded(frame: rtc.VideoFrame) -> bytes:
    return as_jpeg(picture_of(frame))
