"""What a pod can tune."""

from typing import Annotated

from msgspec import Meta, Struct

from schemas.collisions import Severity

SettleSeconds = Annotated[float, Meta(ge=0, le=86_400)]
QuietDays = Annotated[float, Meta(ge=0, le=365)]


class PodSettings(Struct, frozen=True):
    """The least severity that gets a card, how long clear before it re-arms, and how long a dismissal lasts."""

    interrupt_at: Severity = "warn"
    settle_seconds: SettleSeconds = 30.0
    quiet_days: QuietDays = 7.0
