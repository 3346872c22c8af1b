"""`podmate.signals`: every input to a decision, time included."""

from typing import Literal

from msgspec import Struct

from schemas.domain.collisions import Action, Answer, Severity
from schemas.domain.mutes import Scope, Seconds
from schemas.domain.pod_settings import QuietDays, SettleSeconds
from schemas.domain.screens import Leads, Observation, Origin
from schemas.domain.tasks import Opening, TaskText, Verdict
from schemas.domain.work import Report
from schemas.events import Event
from schemas.fields import Digest, Label, MemberId, Moment, Note, PodId, Score


class _Body(Struct, frozen=True, tag_field="type"):
    pass


class Invited(_Body, frozen=True, tag="invited"):
    """Creates the pod and the member if they are new."""

    member: MemberId


class Removed(_Body, frozen=True, tag="removed"):
    """The member was revoked, or their invite was cancelled before they joined."""

    member: MemberId


class Configured(_Body, frozen=True, tag="configured"):
    interrupt_at: Severity | None = None
    settle_seconds: SettleSeconds | None = None
    quiet_days: QuietDays | None = None
    screen_settle_seconds: SettleSeconds | None = None
    research_at: Score | None = None
    escalate_at: Score | None = None
    together_seconds: SettleSeconds | None = None


class Reported(_Body, frozen=True, tag="reported"):
    member: MemberId
    device: Digest
    report: Report


class Revoked(_Body, frozen=True, tag="revoked"):
    device: Digest


class Answered(_Body, frozen=True, tag="answered"):
    """What the member leaves unsaid is taken from the collision and its card. `whole`: all the card's parts.

    `first` names the side that is to land first.
    """

    member: MemberId
    intervention: Digest
    answer: Answer
    real: bool | None = None
    owner: MemberId | None = None
    action: Action | None = None
    whole: bool = False
    first: Label | None = None
    note: Note = ""
    keep: bool = False
    verdict: Verdict | None = None


class DiffWanted(_Body, frozen=True, tag="diff_wanted"):
    """`key` is the public key of the member's `device`."""

    request: Digest
    member: MemberId
    device: Digest
    key: Digest
    intervention: Digest
    whole: bool = False


class DiffGiven(_Body, frozen=True, tag="diff_given"):
    """`member`'s sidecar has sealed their side of it for `reader`."""

    member: MemberId
    reader: MemberId
    intervention: Digest


class CardShared(_Body, frozen=True, tag="card_shared"):
    """Tells the others on the card. The consent itself stays on the member's laptop."""

    member: MemberId
    intervention: Digest


class MuteAsked(_Body, frozen=True, tag="mute_asked"):
    member: MemberId
    scope: Scope
    seconds: Seconds | None = None


class UnmuteAsked(_Body, frozen=True, tag="unmute_asked"):
    member: MemberId
    mute: Digest


class PauseAsked(_Body, frozen=True, tag="pause_asked"):
    member: MemberId
    seconds: Seconds | None = None


class ResumeAsked(_Body, frozen=True, tag="resume_asked"):
    member: MemberId


class ForgetAsked(_Body, frozen=True, tag="forget_asked"):
    """The other lessons of the same answer go too, unless `only`."""

    member: MemberId
    lesson: Digest
    only: bool = False


class Observed(_Body, frozen=True, tag="observed"):
    """What a device's screen shows, or what an agent on it is researching. A null `observation`: that has ended."""

    member: MemberId
    device: Digest
    observation: Observation | None
    origin: Origin = "screen"

    @property
    def screen(self) -> str:
        return f"{self.member}/{self.origin}-{self.device}"


class ResearchScored(_Body, frozen=True, tag="research_scored"):
    """The best leads for a screen, which count only while it still shows `observation`.

    With `replaces`, that is what the screen's research has become: a topic that has matched, or one that has no name.
    """

    screen: Label
    observation: Observation
    leads: Leads
    replaces: bool = False


class TaskOpened(_Body, frozen=True, tag="task_opened"):
    """Names a new task by its `text`, or a planned or held one by its id in `task`."""

    request: Digest
    member: MemberId
    how: Opening
    text: TaskText | None = None
    task: Digest | None = None
    workspace: Digest | None = None
    override: bool = False


class TaskScored(_Body, frozen=True, tag="task_scored"):
    """A request's cosine with each other task, by id. Null when there is no model."""

    request: Digest
    similarities: dict[Digest, float] | None


class TaskJudged(_Body, frozen=True, tag="task_judged"):
    request: Digest
    member: MemberId
    task: Digest
    verdict: Verdict
    reason: Note
    against: Digest | None = None


class TaskEnded(_Body, frozen=True, tag="task_ended"):
    request: Digest
    member: MemberId
    task: Digest
    status: Literal["done", "cancelled"]


class TimerDue(_Body, frozen=True, tag="timer_due"):
    """Says only what time it is."""


class Replayed(_Body, frozen=True, tag="replayed"):
    """One record of a recording. `replay` tells this playing from any other."""

    replay: Digest
    events: tuple[Event, ...]


TaskStep = TaskOpened | TaskJudged | TaskEnded
"""Each of these always yields a record that answers its `request`."""

Control = MuteAsked | UnmuteAsked | PauseAsked | ResumeAsked

Showing = DiffWanted | DiffGiven | CardShared

Body = (
    Invited
    | Removed
    | Configured
    | Reported
    | Revoked
    | Answered
    | ForgetAsked
    | Control
    | Showing
    | Observed
    | ResearchScored
    | TaskStep
    | TaskScored
    | TimerDue
    | Replayed
)


class Signal(Struct, frozen=True, kw_only=True):
    v: int = 1
    pod: PodId
    at: Moment
    body: Body
