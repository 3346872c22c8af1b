"""Whose work may not be as reported. Without this, "no collision" could be taken for safe."""

from datetime import datetime, timedelta
from math import ceil
from typing import Literal

from msgspec import Struct

from schemas.fields import Moment
from schemas.text import ago, counted, lasting

SILENT_AFTER = timedelta(minutes=15)
"""Three missed heartbeats."""

Behind = Literal["late", "failed"]
BEHIND_WORDS: dict[Behind, str] = {
    "late": "the server is behind, so the latest work is not shown",
    "failed": "the server could not store some of this pod's work",
}


class Unseen(Struct, frozen=True):
    """`silent`: old work still stands. `absent`: none does. `checkout` is set if the member's other ones report."""

    member: str
    why: Literal["paused", "silent", "absent"]
    reported_at: Moment | None = None
    until: Moment | None = None
    checkout: str | None = None

    def in_words(self, now: datetime) -> str:
        return f"{self.member}{f' ({self.checkout})' if self.checkout else ''} {self.state(now)}"

    def state(self, now: datetime) -> str:
        if self.why == "paused":
            if not self.until:
                return "has paused sharing"
            minutes = ceil((self.until - now) / timedelta(minutes=1))
            return f"has paused sharing for another {lasting(60 * minutes)}"
        if self.reported_at is None:
            return "has never reported"
        last = f"last reported {ago((now - self.reported_at).total_seconds())}"
        return f"is not reporting, and {last}" if self.why == "absent" else last


class Uncompared(Struct, frozen=True):
    """How many `files` two sides changed that could not be compared, and how many `checkouts` report only in part.

    With `behind`, the view lacks some of what the server has accepted.
    """

    files: int = 0
    checkouts: int = 0
    behind: Behind | None = None

    def __bool__(self) -> bool:
        return bool(self.files or self.checkouts or self.behind)

    @property
    def in_words(self) -> str:
        files = f"{counted(self.files, 'file')} could not be compared" * bool(self.files)
        has = "has work that is not in its report" if self.checkouts == 1 else "have work that is not in their reports"
        checkouts = f"{counted(self.checkouts, 'checkout')} {has}" * bool(self.checkouts)
        return " and ".join(filter(None, (files, checkouts, self.behind and BEHIND_WORDS[self.behind])))
