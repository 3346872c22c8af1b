"""The Kafka topics, and the little that the stages ask of Kafka."""

from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from schemas.fields import MAX_RECORD_BYTES, Moment

FRAMES = "podmate.frames"
SIGNALS = "podmate.signals"
EVENTS = "podmate.events"
INTERVENTIONS = "podmate.interventions"
UPDATES = "podmate.updates"
REJECTED = "podmate.rejected"
CURSORS = "podmate.cursors"

STAGES = ("decide", "publish", "project", "match", "vision", "deliver")
DELIVER_GROUP = "podmate-deliver"

MAX_MESSAGE_BYTES = MAX_RECORD_BYTES + 2**20

SESSION_SECONDS = 6
HEARTBEAT_SECONDS = 2
"""Of every consumer group. A dead worker's partitions move within the two added."""

LEADERS_SECONDS = 5
"""How often a client asks who leads each partition. A leader that is cut off from the others only seems to be idle."""

FRAME_SECONDS = 30
FRAME_SEGMENT_SECONDS = 15
"""Kafka deletes whole segments, so a frame lasts for both times added, until the broker next looks."""

_FOUR_WEEKS = {"retention.ms": str(28 * 86_400_000)}

CONFIGS: dict[str, dict[str, str]] = {
    FRAMES: {"retention.ms": str(1000 * FRAME_SECONDS)},
    SIGNALS: _FOUR_WEEKS,
    EVENTS: {"retention.ms": "-1", "retention.bytes": "-1"},
    INTERVENTIONS: _FOUR_WEEKS,
    UPDATES: _FOUR_WEEKS,
    REJECTED: _FOUR_WEEKS,
    CURSORS: {"cleanup.policy": "compact"},
}
"""What each topic needs."""

_Choices = dict[str, tuple[str, ...]]
_LARGE: _Choices = {"max.message.bytes": (str(MAX_MESSAGE_BYTES), *(str(size * 2**20) for size in (20, 8, 2)))}
# The broker compresses, which costs the stages nothing. Every client can read gzip without another library.
_PACKED: _Choices = {"compression.type": ("gzip",)}

PREFERRED: dict[str, _Choices] = {
    FRAMES: {"segment.ms": (str(1000 * FRAME_SEGMENT_SECONDS),), "file.delete.delay.ms": ("0",)} | _LARGE,
    SIGNALS: _LARGE | _PACKED,
    EVENTS: _LARGE | _PACKED,
    INTERVENTIONS: _LARGE,
    UPDATES: {},
    REJECTED: {},
    CURSORS: {"segment.bytes": (str(2**20), str(50 * 2**20))},
}
"""What a managed Kafka may refuse. Each setting gets the first of its values that is allowed, or the broker's own."""

REPLICAS = 3
REPLICATED: _Choices = {"min.insync.replicas": ("2",), "unclean.leader.election.enable": ("false",)}
"""Preferred too. Without them a leader acknowledges records that it alone has, and the next one may lack those."""


class Rejection(Struct, frozen=True, kw_only=True):
    """A record of `podmate.rejected`: where something unusable lies and why, but never its payload."""

    v: int = 1
    topic: str
    partition: int
    offset: int
    at: Moment
    cause: str


class Message(NamedTuple):
    key: bytes | None
    value: bytes
    timestamp: int | None = None


class Topics(Protocol):
    """All topics have the same partitions, and a pod has the same one in each."""

    partitions: int

    def partition_of(self, pod: str) -> int: ...

    async def send(self, topic: str, partition: int, key: str, value: bytes) -> int:
        """Return the offset once Kafka has the message. Raises if that cannot be confirmed."""

    async def send_all(self, topic: str, partition: int, messages: Sequence[Message]) -> list[int]:
        """As `send`, in order and in one request."""

    async def end(self, topic: str, partition: int) -> int:
        """The offset that the next message will get."""

    def read(
        self, topic: str, partition: int, start: int, stop: int | None = None
    ) -> AsyncGenerator[tuple[int, bytes], None]:
        """Offset and value of the retained messages in [start, stop), by default up to the present end."""
