"""How a pod's cards ended. It counts cards and files, and names no one."""

from typing import Literal

from msgspec import Struct

from schemas.domain.collisions import Answer, Severity
from schemas.domain.kinds import Kind
from schemas.domain.updates import CardEnding
from schemas.fields import Moment

DEFAULT_SECONDS = 7 * 86_400

Step = Literal["hour", "day", "week"]


class ReportedCard(Struct, frozen=True):
    """`ended` is git's word, and null while the card is open. `answer` is its members' opinion, the latest given.

    `paths` are all its files. `warned_seconds` is how long before the merge it came, where there has been one.
    """

    id: str
    path: str
    ended: CardEnding | None
    at: Moment
    repo: str
    kind: Kind
    severity: Severity
    conflict: bool
    paths: tuple[str, ...]
    warned_seconds: float | None
    answer: Answer | None


class Missed(Struct, frozen=True):
    """A conflict that no card foretold. `recorded`: its collision was known, but was quiet, muted or held back."""

    path: str
    at: Moment
    repo: str
    operation: str
    recorded: bool


class Tally(Struct, frozen=True):
    avoided: int = 0
    resolved_in_merge: int = 0
    abandoned: int = 0
    open: int = 0
    missed: int = 0


class Period(Struct, frozen=True):
    start: Moment
    tally: Tally


class BusyFile(Struct, frozen=True):
    repo: str
    path: str
    cards: int
    missed: int


class Warned(Struct, frozen=True):
    """Over the `cards` whose work has been merged, in seconds."""

    cards: int
    shortest: float
    median: float
    longest: float


class PodReport(Struct, frozen=True):
    """Lists are newest first, and `periods` oldest first. Each of those lasts one `step`.

    `unjudged` counts the cards that git has no say on: those about screens and tasks, and those that closed before
    endings were recorded. With `cut`, there were too many, and `since` is later than was asked for.
    """

    since: Moment
    until: Moment
    tally: Tally
    warned: Warned | None
    files: tuple[BusyFile, ...]
    step: Step
    periods: tuple[Period, ...]
    cards: tuple[ReportedCard, ...]
    missed: tuple[Missed, ...]
    unjudged: int = 0
    cut: bool = False
