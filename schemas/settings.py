"""What a pod can tune."""

from typing import Annotated

from msgspec import Meta, Struct

from schemas.collisions import Severity

SettleSeconds = Annotated[float, Meta(ge=0, le=86_400)]


class PodSettings(Struct, frozen=True):
    """`interrupt_at`: the least severity that gets a card. `settle_seconds`: how long clear before it re-arms."""

    interrupt_at: Severity = "warn"
    settle_seconds: SettleSeconds = 30.0
