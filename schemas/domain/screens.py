"""Shared screens: the frames, and the little that is kept of them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.fields import Digest, FilePath, Label, MemberId, Moment, Note, PodId, Score

MAX_FRAME_BYTES = 4 * 2**20
MAX_FRAME_PIXELS = 7680 * 4320
MAX_TOPIC = 80
MAX_FILE_NAME = 255
MAX_SYMBOL = 80
MAX_ACTIVITY = 60

FRAMES_GONE_SECONDS = 60
"""The longest that Podmate's own Kafka keeps a frame."""

HEARTBEAT_SECONDS = 15
SILENCE_SECONDS = 45
"""A screen's observation is repeated at each heartbeat, and expires after this much silence."""

AGENT_RESEARCH_SECONDS = 600
"""How long one web search or fetch by a coding agent counts as research."""

_ONE_LINE = r"^[^\x00-\x1f\x7f]+$(?!\n)"
_NO_ADDRESS = r"^(?!.*://)[^\x00-\x1f\x7f]+$(?!\n)"

ScreenMode = Literal["editing", "research", "other"]
Origin = Literal["screen", "agent"]
Topic = Annotated[str, Meta(pattern=_NO_ADDRESS, max_length=MAX_TOPIC)]
Domain = Annotated[str, Meta(pattern=r"^[a-z0-9-]+(\.[a-z0-9-]+)+$(?!\n)", max_length=100)]


class Observation(Struct, frozen=True, omit_defaults=True):
    """What one screen shows. `file` is as the screen names it: a bare name, or the end of a path."""

    mode: ScreenMode
    file: Annotated[str, Meta(pattern=_NO_ADDRESS, max_length=MAX_FILE_NAME)] | None = None
    symbol: Annotated[str, Meta(pattern=_ONE_LINE, max_length=MAX_SYMBOL)] | None = None
    activity: Annotated[str, Meta(pattern=_NO_ADDRESS, max_length=MAX_ACTIVITY)] | None = None
    unsaved: bool = False
    topic: Topic | None = None
    source: Domain | None = None

    def __post_init__(self) -> None:
        if self.mode != "editing" and (self.file or self.symbol or self.activity or self.unsaved):
            raise ValueError("`file`, `symbol`, `activity` and `unsaved` go only with the mode `editing`")
        if self.mode != "research" and (self.topic or self.source):
            raise ValueError("`topic` and `source` go only with the mode `research`")


UNNAMED_RESEARCH = Observation("research")
"""All that is stored of research until its topic matches a teammate's work."""


def without_topic(seen: Observation) -> Observation:
    return UNNAMED_RESEARCH if seen.mode == "research" else seen


class Lead(Struct, frozen=True):
    """A file that may be about what someone is researching. `party` is the workspace or screen that is editing it."""

    party: Label
    path: FilePath
    score: Score
    reason: Note


Leads = Annotated[tuple[Lead, ...], Meta(max_length=50)]


class Frame(Struct, frozen=True, kw_only=True):
    """A record of `podmate.frames`. `jpeg` is base64 on the wire, and null when sharing stops."""

    v: int = 1
    pod: PodId
    member: MemberId
    device: Digest
    at: Moment
    jpeg: bytes | None
