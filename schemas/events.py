"""`podmate.events`: the log. One record for each signal that changed something.

Events hold no times, since their record does, and name ids only in fields called `episode`, `intervention`,
`lead`, `lesson` and `part_of`. A replay relies on both.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from schemas.domain.collisions import Action, Answer, Card, Collision, Intervention, Severity
from schemas.domain.lessons import LessonKind, Subject
from schemas.domain.mutes import Scope, Seconds
from schemas.domain.names import Names
from schemas.domain.plans import Plan
from schemas.domain.pod_settings import PodSettings, QuietDays
from schemas.domain.saves import Retyping, Saved, retyped
from schemas.domain.screens import Leads, Observation, Origin
from schemas.domain.sketches import Flips, Sketch
from schemas.domain.tasks import Opening, Task, TaskAnswer, TaskText
from schemas.domain.updates import CardEnding, Update, UpdateKind
from schemas.domain.verdicts import Judged
from schemas.domain.work import (
    AllParked,
    Carried,
    Changes,
    Checkout,
    FileChange,
    Files,
    Finished,
    Hunks,
    MovedDirs,
    Stops,
    Unpushed,
    Versions,
)
from schemas.fields import Digest, FilePath, Label, MemberId, Moment, Note, PodId, Seq, Text

ANSWERABLE_FOR = timedelta(days=30)
"""How long after it ended an intervention can still be accepted or dismissed."""


Ending = Literal["forgotten", "expired", "replaced", "overruled"]
Withdrawal = Literal["removed", "revoked", "expired", "paused"]
Refusal = Literal["unknown", "not_yours", "wrong_state", "limit"]


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class PodCreated(_Event, frozen=True, tag="pod_created"):
    """`replay` is the id of the replay that fills this pod, if one does."""

    settings: PodSettings
    replay: Digest | None = None


class MemberAdded(_Event, frozen=True, tag="member_added"):
    member: MemberId


class MemberRemoved(_Event, frozen=True, tag="member_removed"):
    member: MemberId


class SettingsChanged(_Event, frozen=True, tag="settings_changed"):
    settings: PodSettings


class WorkChanged(_Event, frozen=True, tag="work_changed"):
    """A workspace's difference from its last report. Fields that are absent did not change.

    A save changes a few bits of the sketch, and then `flips` stands for that.
    """

    workspace: Label
    member: MemberId
    seq: Seq
    device: str | None = None
    checkout: Checkout | None = None
    changed: Files = ()
    cleared: tuple[FilePath, ...] = ()
    moved_dirs: MovedDirs | None = None
    main: Changes | None = None
    parked: AllParked | None = None
    landed: Changes | None = None
    carried: Carried | None = None
    stops: Stops | None = None
    finished: Finished | None = None
    sketch: Sketch | None = None
    flips: Flips = ""
    unpushed: Unpushed | None = None


class FileSaved(_Event, frozen=True, tag="saved"):
    """A `WorkChanged` of one file that was already changed, in short. Most of the log is these.

    The file is as it last was, with its new digest, and then `retyped`. Any of `hunks`, `since` and `names` that is
    present then takes the place of its own. `status` has not changed. A file's first has it `whole` instead, since
    MongoDB may have been written by a release that kept no copy to start from.
    """

    file: Saved
    retyped: Retyping | None = None
    hunks: Hunks | None = None
    since: Versions | None = None
    names: Names | None = None
    flips: Flips = ""
    status: Literal["modified", "added", "renamed"] = "modified"
    whole: FileChange | None = None

    @property
    def workspace(self) -> str:
        return self.file.workspace

    @property
    def member(self) -> str:
        return self.file.workspace.partition("/")[0]

    def applied_to(self, before: FileChange) -> FileChange:
        if self.whole:
            return self.whole
        hunks, since = retyped(before, self.retyped)
        return replace(
            before,
            digest=self.file.digest,
            hunks=hunks if self.hunks is None else self.hunks,
            since=since if self.since is None else self.since,
            names=self.names or before.names,
        )

    def in_outline(self) -> WorkChanged:
        """For a reader who needs no more of the file than its path and status."""
        changed = (FileChange(self.file.path, self.status),)
        return WorkChanged(self.file.workspace, self.member, self.file.seq, changed=changed)


class WorkWithdrawn(_Event, frozen=True, tag="work_withdrawn"):
    workspace: Label
    member: MemberId
    seq: Seq
    reason: Withdrawal
    cleared: tuple[FilePath, ...] = ()


class DeviceRevoked(_Event, frozen=True, tag="device_revoked"):
    device: str


class MemberPaused(_Event, frozen=True, tag="member_paused"):
    member: MemberId
    seconds: Seconds | None = None


class MemberResumed(_Event, frozen=True, tag="member_resumed"):
    member: MemberId


class MuteSet(_Event, frozen=True, tag="mute_set"):
    mute: Digest
    member: MemberId
    scope: Scope
    seconds: Seconds | None = None


class MuteEnded(_Event, frozen=True, tag="mute_ended"):
    mute: Digest
    reason: Literal["undone", "expired"]


class ScreenChanged(_Event, frozen=True, tag="screen_changed"):
    screen: Label
    member: MemberId
    device: Digest
    origin: Origin
    observation: Observation


class ScreenEnded(_Event, frozen=True, tag="screen_ended"):
    screen: Label


class ResearchMatched(_Event, frozen=True, tag="research_matched"):
    screen: Label
    leads: Leads


class TaskRequested(_Event, frozen=True, tag="task_requested"):
    """A check, plan or start that awaits its scores. `task` is the id that it has, or will have."""

    request: Digest
    member: MemberId
    how: Opening
    task: Digest
    text: TaskText
    workspace: Label | None = None
    override: bool = False


class TaskChanged(_Event, frozen=True, tag="task_changed"):
    task: Task


class RequestAnswered(_Event, frozen=True, tag="request_answered"):
    request: Digest
    answer: TaskAnswer


class RequestRefused(_Event, frozen=True, tag="request_refused"):
    request: Digest
    why: Refusal
    message: Note


class EpisodeOpened(_Event, frozen=True, tag="episode_opened"):
    """`follows`: a worse episode eased into this one. Its members then know of it already, up to `told`.

    `earlier` are the branches of the same workspaces that they have been told collide in this file.
    """

    episode: Digest
    collision: Collision
    told: Severity | None = None
    follows: bool = False
    earlier: tuple[Text, ...] = ()


class CollisionChanged(_Event, frozen=True, tag="collision_changed"):
    """`minor`: it is the same collision as before, in other lines or with other details."""

    episode: Digest
    collision: Collision
    minor: bool = False


class CollisionCleared(_Event, frozen=True, tag="collision_cleared"):
    """The collision is gone, but its episode stays until that has lasted for the settle time.

    `suspended`: it is gone only because a member paused, so the episode waits for that workspace's return.
    """

    episode: Digest
    suspended: bool = False


class CollisionLanded(_Event, frozen=True, tag="collision_landed"):
    """One side's change reached the main branch. `changes` stand in for it while the other's copy is still at `tip`."""

    episode: Digest
    collision: Collision
    changes: Changes | None = None
    tip: Digest = ""


class EditsLeft(_Event, frozen=True, tag="edits_left"):
    """The other side of `member`'s conflict has gone, perhaps to the main branch. `edits` are its keyed hashes."""

    intervention: Digest
    member: MemberId
    path: Text
    edits: tuple[Digest, ...]


class EpisodeRearmed(_Event, frozen=True, tag="episode_rearmed"):
    """The dismissal of its card was forgotten, so those who dismissed it are to be told again."""

    episode: Digest


class EpisodeClosed(_Event, frozen=True, tag="episode_closed"):
    episode: Digest


class InterventionRaised(_Event, frozen=True, tag="intervention_raised"):
    """`by` is the member whose report caused it. `part_of` and `muted` are as in `Intervention`."""

    intervention: Digest
    episode: Digest
    collision: Collision
    card: Card
    by: MemberId | None = None
    part_of: dict[MemberId, Digest] = {}
    muted: tuple[MemberId, ...] = ()


class InterventionRevised(_Event, frozen=True, tag="intervention_revised"):
    """A card is `shelved` while its collision is held back, comes out again, or gets new words. No one is told.

    `collision` holds the facts that the new words are about.
    """

    intervention: Digest
    episode: Digest
    shelved: bool = False
    card: Card | None = None
    collision: Collision | None = None


class InterventionEnded(_Event, frozen=True, tag="intervention_ended"):
    intervention: Digest
    reason: Literal["resolved", "superseded"]


class InterventionQuieted(_Event, frozen=True, tag="intervention_quieted"):
    """A lesson held back a card. The collision is on record all the same."""

    episode: Digest
    lesson: Digest
    collision: Collision
    dismissed_by: MemberId


class OutcomeRecorded(_Event, frozen=True, tag="outcome_recorded"):
    """`basis` says whose word `real` is. `conflict` is what git's evidence said at the time. `replaces` an answer.

    `after` is the member's last answer to any part of the same card, where that is not the one that it replaces.
    """

    intervention: Digest
    episode: Digest
    member: MemberId
    answer: Answer
    subject: Subject
    conflict: bool
    real: bool
    basis: Literal["git", "member"]
    owner: MemberId | None = None
    action: Action | None = None
    replaces: Answer | None = None
    after: Answer | None = None

    @property
    def teaches_owner(self) -> bool:
        return self.answer == "accepted" and self.real


class OwnerLearned(_Event, frozen=True, tag="owner_learned"):
    """The evidence is `member`'s accepting `intervention` as real. The lessons of one answer share a `choice`.

    With `by_git`, it is that git conflicted there when `member`'s work was merged.
    """

    lesson: Digest
    intervention: Digest
    episode: Digest
    member: MemberId
    subject: Subject
    owner: MemberId
    action: Action
    choice: Digest | None = None
    by_git: bool = False


class QuietLearned(_Event, frozen=True, tag="quiet_learned"):
    """The evidence is `member`'s dismissing `intervention`."""

    lesson: Digest
    intervention: Digest
    episode: Digest
    member: MemberId
    subject: Subject
    days: QuietDays
    choice: Digest | None = None


class LessonEnded(_Event, frozen=True, tag="lesson_ended"):
    """`replaced` by a lesson from a later card, or `overruled` by another answer."""

    lesson: Digest
    kind: LessonKind
    subject: Subject
    reason: Ending
    member: MemberId | None = None
    owner_left: bool = False


class PlanChanged(_Event, frozen=True, tag="plan_changed"):
    """With no `plan`, its author has dismissed the card."""

    episode: Digest
    plan: Plan | None = None


class PairJudged(_Event, frozen=True, tag="pair_judged"):
    """With `ended`, the verdict no longer stands, since `member`'s side of the work is over."""

    member: MemberId
    judged: Judged
    ended: bool = False


class UpdateSent(_Event, frozen=True, tag="update_sent"):
    """`lead` is the card of the member that it is `to`. With `takes_id`, that id follows the `command`.

    It is not sent again while `about` and `gist` stay the same.
    """

    update: UpdateKind
    intervention: Digest
    lead: Digest
    serial: Digest
    subject: Subject
    severity: Severity
    to: Label
    by: Label
    about: Text
    message: Text
    command: Text | None = None
    takes_id: bool = False
    workspaces: tuple[Label, ...] = ()
    final: bool = False
    plan: Plan | None = None
    gist: Digest = ""


class SideMoved(_Event, frozen=True, tag="side_moved"):
    """This workspace's report eased the collision, or no longer has its file. Then `edits` are what it had there.

    `piece` names the work that had them.
    """

    episode: Digest
    workspace: Label
    piece: Label = ""
    edits: tuple[Digest, ...] = ()


class CardCarried(_Event, frozen=True, tag="card_carried"):
    """Its episode gave way to this one, and it ends as this one does."""

    intervention: Digest
    episode: Digest


class ConflictMet(_Event, frozen=True, tag="conflict_met"):
    """Git stopped on this episode's file, `seconds_ago`. `stop` is the stop's id, with the path."""

    episode: Digest
    stop: Text
    resolved: bool = False
    seconds_ago: float = 0


class ConflictMissed(_Event, frozen=True, tag="conflict_missed"):
    """Git stopped on a file that no card had named. `recorded`: its collision was known, and interrupted no one."""

    stop: Text
    member: MemberId
    repo: Label
    path: Text
    operation: Label
    recorded: bool = False


class CardEnded(_Event, frozen=True, tag="card_ended"):
    """`warned_seconds` is how long before the merge it was raised, if there was one.

    A later fact may end it anew. With no `ending` it is open again, since that merge was undone.
    """

    intervention: Digest
    episode: Digest
    subject: Subject
    ending: CardEnding | None
    warned_seconds: float | None = None


class DiffAsked(_Event, frozen=True, tag="diff_asked"):
    """`member` wants to see `author`'s side of this intervention, or of its `whole` card.

    `key` is the public key of their `device`.
    """

    request: Digest
    member: MemberId
    device: Digest
    key: Digest
    author: MemberId
    intervention: Digest
    whole: bool = False


class DiffShown(_Event, frozen=True, tag="diff_shown"):
    """All that the log knows of it."""

    intervention: Digest
    author: MemberId
    member: MemberId


Event = (
    PodCreated
    | MemberAdded
    | MemberRemoved
    | SettingsChanged
    | WorkChanged
    | FileSaved
    | WorkWithdrawn
    | DeviceRevoked
    | MemberPaused
    | MemberResumed
    | MuteSet
    | MuteEnded
    | ScreenChanged
    | ScreenEnded
    | ResearchMatched
    | TaskRequested
    | TaskChanged
    | RequestAnswered
    | RequestRefused
    | EpisodeOpened
    | CollisionChanged
    | CollisionCleared
    | CollisionLanded
    | EditsLeft
    | EpisodeRearmed
    | EpisodeClosed
    | InterventionRaised
    | InterventionRevised
    | InterventionEnded
    | InterventionQuieted
    | OutcomeRecorded
    | OwnerLearned
    | QuietLearned
    | LessonEnded
    | PlanChanged
    | PairJudged
    | UpdateSent
    | SideMoved
    | CardCarried
    | ConflictMet
    | ConflictMissed
    | CardEnded
    | DiffAsked
    | DiffShown
)


class Record(Struct, frozen=True, kw_only=True):
    """`position` is the causing signal's offset. `prev` is the hash of the partition's previous accepted record.

    With `more`, the signal's events go on in the pod's next record. `waiting` is an earlier signal, of another pod,
    that had yet to be decided.
    """

    v: int = 1
    pod: PodId
    at: Moment
    position: int
    prev: Digest
    replay: bool = False
    events: tuple[Event, ...]
    more: bool | UnsetType = UNSET
    waiting: int | UnsetType = UNSET

    @property
    def time(self) -> datetime:
        """`at` to the millisecond, which is what Mongo keeps, so that every way of reading a record agrees."""
        return self.at.replace(microsecond=self.at.microsecond // 1000 * 1000)

    @property
    def is_only_a_save(self) -> bool:
        """Most records are: files changed, and nothing came of it."""
        return all(
            isinstance(event, FileSaved) or (isinstance(event, WorkChanged) and event.checkout is None)
            for event in self.events
        )

    def interventions(self) -> Iterator[Intervention]:
        for event in self.events:
            if isinstance(event, InterventionRaised):
                collision = event.collision
                card = event.card
                yield Intervention(
                    id=event.intervention,
                    pod=self.pod,
                    at=self.time,
                    kind=collision.kind,
                    severity=collision.severity,
                    repo=collision.repo,
                    path=collision.path,
                    engineers=collision.engineers,
                    message=card.message,
                    why=card.why,
                    next_step=card.next_step,
                    action=card.action,
                    cause=collision.cause,
                    conflict=collision.conflict,
                    symbols=collision.symbols,
                    sides=collision.sides,
                    episode=event.episode,
                    replay=self.replay,
                    seen_before=collision.seen_before,
                    voice=card.voice,
                    to=card.to,
                    topic=collision.topic,
                    source=collision.source,
                    repo_id=collision.repo_id,
                    part_of=event.part_of,
                    muted=event.muted,
                    parts=card.parts,
                    driver=collision.driver,
                    breakage=collision.breakage,
                    alike=collision.alike,
                    unpushed=collision.unpushed,
                    plan=card.plan,
                )

    def updates(self) -> Iterator[Update]:
        for event in self.events:
            if isinstance(event, UpdateSent):
                yield Update(
                    update=event.update,
                    id=event.lead,
                    message=event.message,
                    command=f"{event.command} {event.lead}" if event.takes_id else event.command,
                    key=f"{event.lead}-{event.serial}",
                    pod=self.pod,
                    at=self.time,
                    intervention=event.intervention,
                    kind=event.subject.kind,
                    severity=event.severity,
                    repo=event.subject.repo,
                    path=event.subject.path,
                    engineers=event.subject.engineers,
                    to=(event.to,),
                    by=event.by,
                    workspaces=event.workspaces,
                    final=event.final,
                    plan=event.plan,
                    replay=self.replay,
                )
