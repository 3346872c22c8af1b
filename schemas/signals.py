"""`podmate.signals`: every input to a decision, time included."""

from msgspec import Struct

from schemas.collisions import Action, Answer, Severity
from schemas.events import Event
from schemas.fields import Digest, MemberId, Moment, PodId
from schemas.settings import QuietDays, SettleSeconds
from schemas.work import Report


class _Body(Struct, frozen=True, tag_field="type"):
    pass


class Invited(_Body, frozen=True, tag="invited"):
    """Creates the pod and the member if they are new."""

    member: MemberId


class Configured(_Body, frozen=True, tag="configured"):
    interrupt_at: Severity | None = None
    settle_seconds: SettleSeconds | None = None
    quiet_days: QuietDays | None = None


class Reported(_Body, frozen=True, tag="reported"):
    member: MemberId
    device: Digest
    report: Report


class Revoked(_Body, frozen=True, tag="revoked"):
    device: Digest


class Answered(_Body, frozen=True, tag="answered"):
    """What the member leaves unsaid is taken from the collision and its card."""

    member: MemberId
    intervention: Digest
    answer: Answer
    real: bool | None = None
    owner: MemberId | None = None
    action: Action | None = None


class ForgetAsked(_Body, frozen=True, tag="forget_asked"):
    member: MemberId
    lesson: Digest


class TimerDue(_Body, frozen=True, tag="timer_due"):
    """Says only what time it is."""


class Replayed(_Body, frozen=True, tag="replayed"):
    """One record of a recording. `replay` tells this playing from any other."""

    replay: Digest
    events: tuple[Event, ...]


Body = Invited | Configured | Reported | Revoked | Answered | ForgetAsked | TimerDue | Replayed


class Signal(Struct, frozen=True, kw_only=True):
    v: int = 1
    pod: PodId
    at: Moment
    body: Body
