"""How far a replay has got."""

from typing import Literal

from msgspec import Struct

ReplayState = Literal["playing", "ended", "stopped"]


class Timeline(Struct, frozen=True):
    """`seconds` has a time for each step so far, counted from the first. If it is `cut`, later steps are left out.

    `stopped`: `podmate replay` was interrupted before the end of its recording.
    """

    state: ReplayState
    seconds: tuple[float, ...]
    cut: bool
