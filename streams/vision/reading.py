"""What every reader returns."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

from schemas.domain.screens import Observation

if TYPE_CHECKING:
    from PIL.Image import Image


class Reading(NamedTuple):
    observation: Observation
    sensitive: bool


class Reader(Protocol):
    def read(self, picture: "Image") -> Reading:
        """Blocks. Call it from one thread at a time."""


NOTHING = Reading(Observation("other"), sensitive=False)
PRIVATE = Reading(Observation("other"), sensitive=True)
