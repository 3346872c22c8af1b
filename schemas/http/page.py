"""A pod as the page shows it."""

from msgspec import Struct

from schemas.domain.collisions import Action, Answer, Intervention, Severity
from schemas.domain.lessons import Lesson, Taught
from schemas.domain.tasks import Task
from schemas.domain.updates import Update
from schemas.http.graph import PodGraph
from schemas.http.presence import Uncompared, Unseen
from schemas.http.pulls import SyncPull
from schemas.http.status import ScreenStatus, WorkspaceStatus


class Given(Struct, frozen=True):
    member: str
    answer: Answer


class Part(Struct, frozen=True):
    """`names` tell one member's two checkouts apart."""

    id: str
    path: str
    severity: Severity
    engineers: tuple[str, ...]
    names: tuple[str, ...] = ()
    ways_out: tuple[str, ...] = ()


class OpenCard(Struct, frozen=True):
    """`parts` are the first of the `part_count` other interventions on this card.

    `owner` and `action` are what accepting it would teach, or null where that differs between its files. `names` are
    those of its sides, as `first` takes them.
    """

    intervention: Intervention
    answers: tuple[Given, ...]
    parts: tuple[Part, ...] = ()
    part_count: int = 0
    owner: str | None = None
    action: Action | None = None
    names: tuple[str, ...] = ()


class LeftOut(Struct, frozen=True):
    """How many of each a snapshot has no room for."""

    cards: int = 0
    lessons: int = 0
    tasks: int = 0
    activity: int = 0


class LookAlike(Struct, frozen=True):
    """Two sides, or one and the main branch, that look like the same change."""

    episode: str
    names: tuple[str, ...]
    path: str
    why: str


class Snapshot(Struct, frozen=True):
    """All that the page shows, with each list cut to what fits on it. `taught` has `lessons` by answer."""

    pod: str
    member: str
    replay: bool
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    cards: tuple[OpenCard, ...]
    lessons: tuple[Lesson, ...]
    graph: PodGraph
    screens: tuple[ScreenStatus, ...] = ()
    tasks: tuple[Task, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    uncompared: Uncompared = Uncompared()
    taught: tuple[Taught, ...] = ()
    pulls: tuple[SyncPull, ...] = ()
    updates: tuple[Update, ...] = ()
    left_out: LeftOut = LeftOut()
    alike: tuple[LookAlike, ...] = ()
