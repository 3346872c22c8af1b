"""What happens on a card after it was raised, told to whoever waits for it."""

from typing import Literal

from msgspec import Struct

from schemas.domain.collisions import Severity
from schemas.domain.kinds import Kind
from schemas.domain.plans import Plan
from schemas.fields import Moment

UpdateKind = Literal["answered", "landed", "cleared", "asked", "shared"]

PUBLISHED = ("answered", "landed", "cleared")
"""The others are about showing a change, which is between two members."""

CardEnding = Literal["avoided", "resolved_in_merge", "abandoned"]
ENDING_WORDS: dict[CardEnding, str] = {
    "avoided": "Both pieces of work went on, and git did not stop on it.",
    "resolved_in_merge": "It reached a merge, which conflicted or broke.",
    "abandoned": "One piece of work was dropped before it landed.",
}


class Update(Struct, frozen=True, kw_only=True):
    """A record of `podmate.updates`. Delivery is at least once: drop each `key` that you have seen.

    `id` is the card of the member that it is `to`, and `intervention` the part of that card that it is about. `by` is
    the other side. `workspaces` are the checkouts that wait. With `final`, nothing there collides any more.
    """

    v: int = 1
    update: UpdateKind
    id: str
    message: str
    command: str | None
    key: str
    pod: str
    at: Moment
    intervention: str
    kind: Kind
    severity: Severity
    repo: str
    path: str
    engineers: tuple[str, ...]
    to: tuple[str, ...]
    by: str
    workspaces: tuple[str, ...]
    final: bool
    plan: Plan | None
    replay: bool

    def is_news_to(self, member: str) -> bool:
        """A member's own answer is for the coding agents in their other checkout."""
        return member in self.to and not (self.update == "answered" and self.by == member)

    @property
    def in_words(self) -> str:
        return f"{self.message} Next: {self.command}" if self.command else self.message
