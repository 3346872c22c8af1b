"""What a pod can tune."""

from typing import Annotated

from msgspec import Meta, Struct

from schemas.domain.collisions import Severity
from schemas.fields import Score

SettleSeconds = Annotated[float, Meta(ge=0, le=86_400)]
QuietDays = Annotated[float, Meta(ge=0, le=365)]


class PodSettings(Struct, frozen=True):
    """The least severity that gets a card, how long clear before it re-arms, and how long a dismissal lasts.

    People look away from a file or a page for minutes, so what screens show has a settle time of its own.
    `research_at` and `escalate_at` are the scores at which research overlaps, and at which a task needs a verdict.
    Collisions that one member's reports open within `together_seconds` of each other are one card.
    """

    interrupt_at: Severity = "warn"
    settle_seconds: SettleSeconds = 30.0
    quiet_days: QuietDays = 7.0
    screen_settle_seconds: SettleSeconds = 300.0
    research_at: Score = 0.6
    escalate_at: Score = 0.5
    together_seconds: SettleSeconds = 2.0
