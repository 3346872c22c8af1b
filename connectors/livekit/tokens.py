"""Who may do what in a pod's two rooms.

LiveKit's right to subscribe covers every track in a room, and members need it to hear the bridge. So screens go to a
room of their own, where only the bridge has that right: no client's setting can show one to a teammate.
"""

from datetime import timedelta
from typing import Literal

from livekit.api import AccessToken, VideoGrants

from connectors.livekit.settings import LiveKit

Purpose = Literal["nudges", "screens"]

BRIDGE = "podmate"
"""Has no slash, so it is no member's identity."""

LASTS = timedelta(minutes=2)
"""Long enough to join. LiveKit renews the token of whoever is connected."""


def identity_of(member: str, device: str) -> str:
    return f"{member}/{device}"


def member_token(livekit: LiveKit, pod: str, purpose: Purpose, identity: str) -> str:
    return _token(livekit, pod, purpose, identity, "screen_share" if purpose == "screens" else None)


def bridge_token(livekit: LiveKit, pod: str, purpose: Purpose) -> str:
    return _token(livekit, pod, purpose, BRIDGE, "microphone" if purpose == "nudges" else None)


def _token(livekit: LiveKit, pod: str, purpose: Purpose, identity: str, publishes: str | None) -> str:
    """In each room one side publishes, and only the other may subscribe."""
    grants = VideoGrants(
        room_join=True,
        room=f"podmate/{pod}/{purpose}",
        can_publish=publishes is not None,
        can_publish_sources=[publishes] if publishes else None,
        can_subscribe=publishes is None,
        can_publish_data=purpose == "nudges",
    )
    token = AccessToken(livekit.key, livekit.secret).with_identity(identity).with_grants(grants)
    return token.with_ttl(LASTS).to_jwt()
