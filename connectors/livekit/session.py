"""One connection of the bridge to one room.

The SDK can reconnect by itself, but it gives up after a while, and publishes its tracks again under new ids that our
permissions do not name. So any break ends the session, and the caller starts a new one.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from livekit import rtc

from connectors.livekit.settings import LiveKit
from connectors.livekit.tokens import Purpose, bridge_token
from schemas.errors import PodmateError

PATIENCE_SECONDS = 10

_UNAUTHORIZED = re.compile(r"\b401 Unauthorized\b")


class RoomLost(PodmateError):
    """Join again, after a pause."""


class KeyRefused(PodmateError):
    """Stop: joining again would not help."""


class Session:
    def __init__(self) -> None:
        self.room = rtc.Room()
        self._broken = asyncio.Event()
        self.room.on("reconnecting", self._broken.set)
        self.room.on("disconnected", lambda _: self._broken.set())

    async def watch(self) -> None:
        """Raises when the connection breaks."""
        await self._broken.wait()
        raise RoomLost("The connection to LiveKit broke.")

    def present(self) -> dict[str, rtc.RemoteParticipant]:
        """By identity. Data that is sent to someone who is still joining is lost."""
        active = rtc.ParticipantState.PARTICIPANT_STATE_ACTIVE
        return {identity: one for identity, one in self.room.remote_participants.items() if one.state == active}


@asynccontextmanager
async def promptly() -> AsyncIterator[None]:
    """Around a call to the SDK, which waits for ever on a dead connection and raises bare `Exception`s."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield
    except Exception as error:
        raise RoomLost(f"A request to LiveKit failed ({type(error).__name__}).") from error


@asynccontextmanager
async def joined(livekit: LiveKit, pod: str, purpose: Purpose) -> AsyncIterator[Session]:
    session = Session()
    options = rtc.RoomOptions(auto_subscribe=False)
    try:
        await session.room.connect(livekit.url, bridge_token(livekit, pod, purpose), options)
    except rtc.ConnectError as error:
        # The SDK's words are not passed on, since they can quote the token.
        if _UNAUTHORIZED.search(error.message):
            raise KeyRefused(
                f"LiveKit at {livekit.url} refused the key: check LIVEKIT_API_KEY, LIVEKIT_API_SECRET and the clock."
            ) from None
        raise RoomLost(f"Cannot reach LiveKit at {livekit.url}: check that it is running.") from None
    try:
        yield session
    finally:
        with suppress(RoomLost):
            async with promptly():
                await session.room.disconnect()
