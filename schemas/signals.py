"""`podmate.signals`: every input to a decision, time included."""

from msgspec import Struct

from schemas.collisions import Answer, Severity
from schemas.events import Event
from schemas.fields import Digest, MemberId, Moment, PodId
from schemas.settings import SettleSeconds
from schemas.work import Report


class _Body(Struct, frozen=True, tag_field="type"):
    pass


class Invited(_Body, frozen=True, tag="invited"):
    """Creates the pod and the member if they are new."""

    member: MemberId


class Configured(_Body, frozen=True, tag="configured"):
    interrupt_at: Severity | None = None
    settle_seconds: SettleSeconds | None = None


class Reported(_Body, frozen=True, tag="reported"):
    member: MemberId
    device: Digest
    report: Report


class Revoked(_Body, frozen=True, tag="revoked"):
    device: Digest


class Answered(_Body, frozen=True, tag="answered"):
    member: MemberId
    intervention: Digest
    answer: Answer


class TimerDue(_Body, frozen=True, tag="timer_due"):
    """Says only what time it is."""


class Replayed(_Body, frozen=True, tag="replayed"):
    """One record of a recording. `replay` tells this playing from any other."""

    replay: Digest
    events: tuple[Event, ...]


Body = Invited | Configured | Reported | Revoked | Answered | TimerDue | Replayed


class Signal(Struct, frozen=True, kw_only=True):
    v: int = 1
    pod: PodId
    at: Moment
    body: Body
