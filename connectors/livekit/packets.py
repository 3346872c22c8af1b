"""What goes over the data channel: cards out, answers in, and a reply to each answer."""

from typing import Annotated, Any

import orjson
from msgspec import Meta, Struct

from schemas.codec import encode, plain
from schemas.domain.collisions import Intervention
from schemas.http.answers import OutcomeRequest

CARD = "podmate.card"
ANSWER = "podmate.answer"
REPLY = "podmate.reply"

MAX_BYTES = 15 * 2**10
"""LiveKit's limit for a reliable packet, which its SDK does not check."""

_SHORTEST_TEXT = 64
"""Ids and members' names are never longer, so they are never cut."""


class AnswerPacket(OutcomeRequest, frozen=True, kw_only=True):
    id: Annotated[str, Meta(max_length=_SHORTEST_TEXT)]


class Reply(Struct, frozen=True):
    """`status` and `error` are what the gateway would have answered. `id` is null if the packet was unreadable."""

    id: str | None
    status: int
    error: str | None = None


def card_packet(raised: Intervention) -> bytes:
    """A card that is too large has its texts and lists cut until it fits, and says `"shortened": true`."""
    packet = encode(raised)
    longest = 4096
    while len(packet) > MAX_BYTES and longest:
        packet = orjson.dumps(_cut(plain(raised), longest) | {"shortened": True})
        longest //= 2
    return packet


def _cut(value: Any, longest: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(item, longest) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cut(item, longest) for item in value[: max(2, longest // 64)]]
    if isinstance(value, str) and len(value) > (most := max(longest, _SHORTEST_TEXT)):
        return value[: most - 1] + "…"
    return value
