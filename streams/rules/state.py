"""A pod's state, and `evolve`, the only thing that changes it.

Values are immutable and only the top-level dicts change, so `fork` is cheap. `evolve` never raises: an event about
something unknown, as an edited recording may hold, changes nothing.
"""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import RANK, Action, Cause, Collision, Severity
from schemas.lessons import Subject
from schemas.settings import PodSettings
from schemas.work import Changes, Work
from streams.rules.collisions import Workspace

EVERYDAY = (e.WorkChanged, e.EpisodeOpened, e.CollisionChanged, e.CollisionCleared, e.EpisodeClosed)
"""These events change only the present, so deciding them costs the same however long the past is."""


class Lease(Struct, frozen=True):
    """A workspace's last logged report. It outlives the workspace, so that a late report cannot bring that back."""

    seq: int
    device: str
    at: datetime
    expired: bool = False


class Episode(Struct, frozen=True):
    """`told` is the worst severity that its members know of. `eased_at` is since when it is gone or milder."""

    id: str
    collision: Collision
    gone: bool = False
    told: Severity | None = None
    told_conflict: bool = False
    intervention: str | None = None
    eased_at: datetime | None = None


class Raised(Struct, frozen=True):
    """What answering an intervention needs to know."""

    episode: str
    subject: Subject
    cause: Cause
    conflict: bool
    first: str
    action: Action
    outcomes: tuple[e.OutcomeRecorded, ...] = ()


class Quiet(Struct, frozen=True):
    learned: e.QuietLearned
    until: datetime


class Pod(Struct):
    """`owners` is by file and `quiets` by signature."""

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
    quiets: dict[str, Quiet] = field(default_factory=dict)

    def fork(self) -> "Pod":
        """A pod that can take `EVERYDAY` events without changing this one."""
        return replace(
            self, workspaces=self.workspaces.copy(), leases=self.leases.copy(), episodes=self.episodes.copy()
        )

    def own_past(self) -> None:
        """Lets a fork take any event."""
        self.interventions, self.ended = self.interventions.copy(), self.ended.copy()
        self.owners, self.quiets = self.owners.copy(), self.quiets.copy()


def evolve(pod: Pod, event: e.Event, at: datetime) -> None:
    match event:
        case e.PodCreated():
            pod.exists, pod.settings, pod.replay = True, event.settings, event.replay
        case e.MemberAdded():
            pod.members = tuple(dict.fromkeys((*pod.members, event.member)))
        case e.SettingsChanged():
            pod.settings = event.settings
        case e.DeviceRevoked():
            pod.revoked += (event.device,)
        case e.WorkChanged():
            _change_work(pod, event, at)
        case e.WorkWithdrawn():
            pod.workspaces.pop(event.workspace, None)
            pod.leases[event.workspace] = Lease(event.seq, "", at, expired=event.reason != "removed")
        case e.EpisodeOpened():
            pod.episodes[event.episode] = Episode(event.episode, event.collision, told=event.told)
        case e.CollisionChanged():
            _update(pod, event.episode, at, collision=event.collision, gone=False)
        case e.CollisionCleared():
            _update(pod, event.episode, at, gone=True)
        case e.EpisodeClosed():
            pod.episodes.pop(event.episode, None)
        case e.InterventionRaised():
            collision = event.collision
            _update(
                pod,
                event.episode,
                at,
                told=collision.severity,
                told_conflict=collision.conflict,
                intervention=event.intervention,
            )
            first, subject = collision.sides[0].member, Subject.of(collision)
            raised = Raised(event.episode, subject, collision.cause, collision.conflict, first, event.card.action)
            pod.interventions[event.intervention] = raised
        case e.InterventionQuieted():
            _update(pod, event.episode, at, told=event.collision.severity, intervention=None)
        case e.InterventionEnded():
            _end_intervention(pod, event.intervention, at)
        case e.OutcomeRecorded():
            if answered := pod.interventions.get(event.intervention):
                others = (outcome for outcome in answered.outcomes if outcome.member != event.member)
                pod.interventions[event.intervention] = replace(answered, outcomes=(*others, event))
        case e.OwnerLearned():
            pod.owners[event.subject.file] = event
        case e.QuietLearned():
            pod.quiets[event.subject.signature] = Quiet(event, at + timedelta(days=event.days))
        case e.LessonEnded():
            if event.kind == "owner":
                pod.owners.pop(event.subject.file, None)
            else:
                pod.quiets.pop(event.subject.signature, None)
        case _:
            assert_never(event)


def _change_work(pod: Pod, event: e.WorkChanged, at: datetime) -> None:
    if known := pod.workspaces.get(event.workspace):
        work, device = known.work, event.device or pod.leases[event.workspace].device
    elif event.checkout:
        work, device = Work(event.checkout), event.device or ""
    else:
        return
    files = {file.path: file for file in (*work.changes.files, *event.changed)}
    for path in event.cleared:
        files.pop(path, None)
    moved = work.changes.moved_dirs if event.moved_dirs is None else event.moved_dirs
    changes = Changes(tuple(files[path] for path in sorted(files)), moved)
    work = Work(event.checkout or work.checkout, changes, work.main if event.main is None else event.main)
    pod.workspaces[event.workspace] = Workspace(event.workspace, event.member, work)
    pod.leases[event.workspace] = Lease(event.seq, device, at)


def _update(pod: Pod, episode_id: str, at: datetime, **changes: object) -> None:
    if episode_id in pod.episodes:
        episode = replace(pod.episodes[episode_id], **changes)
        eased = episode.gone or RANK[episode.collision.severity] < RANK[episode.told]
        pod.episodes[episode_id] = replace(episode, eased_at=(episode.eased_at or at) if eased else None)


def _end_intervention(pod: Pod, intervention: str, at: datetime) -> None:
    for old in list(takewhile(lambda old: at - pod.ended[old] > e.ANSWERABLE_FOR, pod.ended)):
        del pod.ended[old]
        pod.interventions.pop(old, None)
    pod.ended[intervention] = at
