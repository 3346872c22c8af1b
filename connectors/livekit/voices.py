"""The bridge's voice: an audio track for each member, to which only that member's devices may subscribe."""

import asyncio
import time
from collections.abc import Mapping
from typing import NamedTuple

from livekit import rtc

from connectors.livekit.session import Session, promptly
from connectors.livekit.speech import Speech

RATE = 48_000
SUBSCRIBING_SECONDS = 2.0
"""LiveKit tells a publisher only of a track's first subscriber, so later ones are given this long."""

PAUSE_SECONDS = 0.7
_CHUNK_BYTES = 2 * RATE // 10


class _Track(NamedTuple):
    source: rtc.AudioSource
    publication: rtc.LocalTrackPublication


class Voices:
    """Tracks last as long as the session: each one that is published adds to the connection for good."""

    def __init__(self, session: Session) -> None:
        self._me = session.room.local_participant
        self._tracks: dict[str, _Track] = {}
        self._listeners: Mapping[tuple[str, str], str] = {}
        self._ready_at: dict[str, float] = {}
        self._me.set_track_subscription_permissions(allow_all_participants=False)

    async def serve(self, listeners: Mapping[tuple[str, str], str]) -> None:
        """`listeners` has the member of each identity and connection id. No one else can hear anything."""
        if listeners == self._listeners:
            return
        for listener, member in listeners.items():
            if member not in self._tracks:
                self._tracks[member] = await self._publish()
            if listener not in self._listeners:
                self._ready_at[member] = time.monotonic() + SUBSCRIBING_SECONDS
        permissions = [
            rtc.ParticipantTrackPermission(
                participant_identity=identity,
                allow_all=False,
                allowed_track_sids=[self._tracks[member].publication.sid],
            )
            for (identity, _), member in listeners.items()
        ]
        self._me.set_track_subscription_permissions(allow_all_participants=False, participant_permissions=permissions)
        self._listeners = listeners

    async def _publish(self) -> _Track:
        source = rtc.AudioSource(RATE, 1)
        track = rtc.LocalAudioTrack.create_audio_track("voice", source)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=True)
        async with promptly():
            return _Track(source, await self._me.publish_track(track, options))

    async def wait_for_listener(self, member: str) -> None:
        await asyncio.shield(self._tracks[member].publication.wait_for_subscription())
        await asyncio.sleep(self._ready_at[member] - time.monotonic())

    async def say(self, member: str, speech: Speech) -> None:
        """Returns when the line is over."""
        source = self._tracks[member].source
        resampler = rtc.AudioResampler(speech.rate, RATE)
        pcm = b"".join(bytes(frame.data) for frame in (*resampler.push(bytearray(speech.pcm)), *resampler.flush()))
        try:
            for start in range(0, len(pcm), _CHUNK_BYTES):
                chunk = pcm[start : start + _CHUNK_BYTES]
                async with promptly():
                    await source.capture_frame(rtc.AudioFrame(chunk, RATE, 1, len(chunk) // 2))
            await source.wait_for_playout()
        finally:
            source.clear_queue()
        await asyncio.sleep(PAUSE_SECONDS)

    async def aclose(self) -> None:
        for track in self._tracks.values():
            await track.source.aclose()
