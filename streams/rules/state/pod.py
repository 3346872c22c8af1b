"""A pod's state. Values are immutable and only the top-level dicts change, so a fork is cheap."""

from datetime import datetime

from msgspec import Struct, field
from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Action, Answer, Card, Collision, Severity, Side
from schemas.domain.kinds import Cause
from schemas.domain.lessons import Subject
from schemas.domain.mutes import Mute
from schemas.domain.plans import Plan
from schemas.domain.pod_settings import PodSettings
from schemas.domain.screens import Lead, Observation, Origin
from schemas.domain.tasks import Task
from schemas.domain.updates import CardEnding
from schemas.domain.verdicts import Judged
from schemas.domain.work import Changes
from streams.rules.prediction.workspace import Workspace

EVERYDAY = (
    e.WorkChanged,
    e.FileSaved,
    e.EpisodeOpened,
    e.CollisionChanged,
    e.CollisionCleared,
    e.EpisodeClosed,
    e.SideMoved,
    e.ScreenChanged,
    e.ScreenEnded,
    e.ResearchMatched,
    e.TaskRequested,
    e.RequestAnswered,
    e.RequestRefused,
)
"""These events change only the present, so deciding them costs the same however long the past is."""

SCREENS = "screens"
"""The party under which every episode that was seen on a screen is filed."""


class Lease(Struct, frozen=True):
    """A workspace's last logged report. It outlives the workspace, so that a late report cannot bring that back.

    `saved` are the files that have lately had a `FileSaved`.
    """

    seq: int
    device: str
    at: datetime
    expired: bool = False
    saved: tuple[str, ...] = ()


class Spot(Struct, frozen=True):
    """Something that an episode's members know to be contested, `until` it no longer was.

    It is a `name`, of a function or of a cause. Or it is a hunk: its lines in `base`, and its hashes for other bases.
    """

    name: str = ""
    base: str = ""
    start: int = 0
    end: int = 0
    hashes: tuple[str, ...] = ()
    until: datetime | None = None


class Shown(Struct, frozen=True):
    """What an open card says now."""

    card: Card
    sides: tuple[Side, ...]


class Departure(Struct, frozen=True):
    moved: e.SideMoved
    at: datetime


class Course(Struct, frozen=True):
    """What has come of an episode's `cards`, which include those that a worse one replaced.

    `eased_by` is the workspace whose report eased the collision, and `left` has each that no longer changes the file.
    """

    cards: tuple[str, ...] = ()
    plan: Plan | None = None
    eased_by: str | None = None
    left: dict[str, Departure] = {}
    landed_at: datetime | None = None
    stopped_at: datetime | None = None
    resolved_at: datetime | None = None
    ending: CardEnding | None = None


class Episode(Struct, frozen=True):
    """`told` is the worst severity that its members know of. `eased_at` is since when it is gone or milder.

    `landing` is the other side's change on the main branch, while this side's copy of that is at `landing_tip`.
    `still_told` has the cards of those members who need not hear of it again when it is rearmed.
    """

    id: str
    collision: Collision
    gone: bool = False
    told: Severity | None = None
    told_conflict: bool = False
    quieted: bool = False
    intervention: str | None = None
    eased_at: datetime | None = None
    shelved: bool = False
    suspended: bool = False
    landing: Changes | None = None
    landing_tip: str = ""
    earlier: tuple[str, ...] = ()
    shown: Shown | None = None
    spots: tuple[Spot, ...] = ()
    renumbered_at: datetime | None = None
    still_told: dict[str, str] = {}
    course: Course = Course()

    @property
    def is_on_a_card(self) -> bool:
        return bool(self.intervention) and not (self.shelved or self.eased_at or self.collision.held)


class Raised(Struct, frozen=True):
    """What answering an intervention needs to know. `cards` is the id under which each member was told of it.

    `answers` has each member's last answer to any part of the card that this intervention gave them. `heard` has
    the gist of the updates on that card, by what they were about.
    """

    episode: str
    subject: Subject
    cause: Cause
    conflict: bool
    first: str
    action: Action
    outcomes: tuple[e.OutcomeRecorded, ...] = ()
    cards: dict[str, str] = {}
    muted: tuple[str, ...] = ()
    answers: dict[str, Answer] = {}
    at: datetime | None = None
    heard: dict[str, str] = {}


class Proof(Struct, frozen=True):
    """`member` accepted `intervention`, a collision with this `signature`, as real."""

    signature: str
    intervention: str
    member: str


class Burst(Struct, frozen=True):
    """A member's latest card for changes to files, which `by`'s reports last added to `at` that time."""

    card: str
    weight: tuple[int, bool]
    by: str
    at: datetime


class Left(Struct, frozen=True):
    """A teammate's `edits` that a member was told of on `card`, and that are in no workspace any more."""

    card: str
    edits: tuple[str, ...]


class Quiet(Struct, frozen=True):
    learned: e.QuietLearned
    until: datetime


class Screen(Struct, frozen=True):
    """A shared screen, or the research of the agents on one device."""

    id: str
    member: str
    device: str
    origin: Origin
    observation: Observation
    leads: tuple[Lead, ...] = ()


class Waiting(Struct, frozen=True):
    requested: e.TaskRequested
    since: datetime


class Pod(Struct):
    """`quiets` is by signature. `owners` is by file, as is `replaced`, the lesson that would stand without that one.

    `bursts` and `paused` are by member, the latter with its end. `left` is by member and path. `proofs` is by file.
    `drifting` has the episodes whose line numbers have moved, each with the time to bring them up to date.
    `stops` are the conflicts that git has lately stopped on, which several checkouts may report. `judged` is by pair.

    The last three spare a report a look at the whole pod. `filed` has each party's episodes, and `easing` those with an
    `eased_at`. `stale` are the workspaces whose episodes may be judged differently now, though no work has changed.
    """

    exists: bool = False
    replay: str | None = None
    settings: PodSettings = PodSettings()
    members: tuple[str, ...] = ()
    revoked: tuple[str, ...] = ()
    workspaces: dict[str, Workspace] = field(default_factory=dict)
    leases: dict[str, Lease] = field(default_factory=dict)
    episodes: dict[str, Episode] = field(default_factory=dict)
    interventions: dict[str, Raised] = field(default_factory=dict)
    ended: dict[str, datetime] = field(default_factory=dict)
    owners: dict[str, e.OwnerLearned] = field(default_factory=dict)
    replaced: dict[str, e.OwnerLearned] = field(default_factory=dict)
    quiets: dict[str, Quiet] = field(default_factory=dict)
    screens: dict[str, Screen] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    finished: dict[str, Task] = field(default_factory=dict)
    waiting: dict[str, Waiting] = field(default_factory=dict)
    bursts: dict[str, Burst] = field(default_factory=dict)
    left: dict[str, Left] = field(default_factory=dict)
    mutes: dict[str, Mute] = field(default_factory=dict)
    paused: dict[str, datetime | None] = field(default_factory=dict)
    proofs: dict[str, tuple[Proof, ...]] = field(default_factory=dict)
    drifting: dict[str, datetime] = field(default_factory=dict)
    stops: dict[str, None] = field(default_factory=dict)
    judged: dict[str, Judged] = field(default_factory=dict)
    filed: dict[str, dict[str, None]] = field(default_factory=dict)
    easing: dict[str, None] = field(default_factory=dict)
    stale: dict[str, None] = field(default_factory=dict)

    def episodes_of(self, party: str) -> list[Episode]:
        """Of a workspace, a task or `SCREENS`."""
        return [self.episodes[episode] for episode in self.filed.get(party, ())]

    def fork(self) -> "Pod":
        """A pod that can take `EVERYDAY` events without changing this one."""
        pod = replace(self)
        pod.own_work()
        pod.own_present()
        return pod

    def own_work(self) -> None:
        """Lets a shallow copy take `WorkChanged` and `FileSaved`."""
        self.workspaces = self.workspaces.copy()
        self.leases = self.leases.copy()
        self.bursts = self.bursts.copy()
        self.stale = self.stale.copy()
        self.drifting = self.drifting.copy()

    def own_present(self) -> None:
        """And then the other `EVERYDAY` events."""
        self.episodes = self.episodes.copy()
        self.easing = self.easing.copy()
        self.filed = {party: episodes.copy() for party, episodes in self.filed.items()}
        self.screens = self.screens.copy()
        self.waiting = self.waiting.copy()

    def own_past(self) -> None:
        """Lets a fork take any event."""
        self.interventions = self.interventions.copy()
        self.ended = self.ended.copy()
        self.owners = self.owners.copy()
        self.replaced = self.replaced.copy()
        self.quiets = self.quiets.copy()
        self.tasks = self.tasks.copy()
        self.finished = self.finished.copy()
        self.left = self.left.copy()
        self.mutes = self.mutes.copy()
        self.paused = self.paused.copy()
        self.proofs = self.proofs.copy()
        self.stops = self.stops.copy()
        self.judged = self.judged.copy()
