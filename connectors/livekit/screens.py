"""The screen shares in a room. Only the newest picture of each is held."""

import asyncio
from collections.abc import Container

from livekit import rtc
from PIL import Image

from connectors.livekit.session import Session


class Share:
    """A still screen may send no frames at all, so the last one stands until the share ends."""

    def __init__(self, track: rtc.Track) -> None:
        self.track = track
        self.frame: rtc.VideoFrame | None = None
        self._stream = rtc.VideoStream(track, capacity=1)
        self._reading = asyncio.create_task(self._read())

    async def _read(self) -> None:
        async for event in self._stream:
            self.frame = event.frame

    async def close(self) -> None:
        # The end of a stream does not wake its reader.
        self._reading.cancel()
        await self._stream.aclose()


class Screens:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shares: dict[str, Share] = {}
        self._asked: set[str] = set()
        session.room.on("track_subscribed", self._on_subscribed)

    def _on_subscribed(self, track: rtc.Track, publication: rtc.RemoteTrackPublication, _: object) -> None:
        # At once, or the only frame of a still screen would go by unread.
        if publication.sid not in self._shares:
            self._shares[publication.sid] = Share(track)

    async def frames(self, allowed: Container[str]) -> dict[str, rtc.VideoFrame]:
        """By identity. Subscribes to one screen of each who is allowed, so no other video is ever decoded."""
        wanted: dict[str, str] = {}
        tracks: dict[str, rtc.Track | None] = {}
        for identity, participant in self._session.room.remote_participants.items():
            for sid, publication in participant.track_publications.items():
                if identity in allowed and identity not in wanted and _is_screen(publication):
                    wanted[identity] = sid
                    tracks[sid] = publication.track
                if (sid in tracks) != (sid in self._asked):
                    publication.set_subscribed(sid in tracks)
        self._asked = set(tracks)
        for sid in [sid for sid, share in self._shares.items() if tracks.get(sid) is not share.track]:
            await self._shares.pop(sid).close()
        for sid, track in tracks.items():
            if track and sid not in self._shares:
                self._shares[sid] = Share(track)
        shares = {identity: self._shares.get(sid) for identity, sid in wanted.items()}
        return {identity: share.frame for identity, share in shares.items() if share and share.frame}

    async def aclose(self) -> None:
        self._session.room.off("track_subscribed", self._on_subscribed)
        while self._shares:
            await self._shares.popitem()[1].close()


def _is_screen(publication: rtc.RemoteTrackPublication) -> bool:
    is_video = publication.kind == rtc.TrackKind.KIND_VIDEO
    return is_video and publication.source == rtc.TrackSource.SOURCE_SCREENSHARE and not publication.muted


def picture_of(frame: rtc.VideoFrame) -> Image.Image:
    rgba = frame.convert(rtc.VideoBufferType.RGBA)
    return Image.frombytes("RGB", (rgba.width, rgba.height), bytes(rgba.data), "raw", "RGBX")
