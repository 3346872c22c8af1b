"""The gateway's request and response bodies, beside `Report`, `Intervention` and `PodGraph`."""

from typing import Literal

from msgspec import Struct

from schemas.collisions import Action, Answer, Cause, Intervention, Kind, Severity
from schemas.fields import Label, MemberId, Moment
from schemas.graph import PodGraph
from schemas.lessons import Lesson
from schemas.settings import PodSettings
from schemas.work import Span, Status


class JoinRequest(Struct, frozen=True):
    """An invite serves one device's checkouts, and one browser."""

    invite: Label
    device_name: Label
    client: Literal["checkout", "browser"] = "checkout"


class InviteRequest(Struct, frozen=True):
    member: MemberId


class Invite(Struct, frozen=True):
    url: str


class Membership(Struct, frozen=True):
    """`token` stands for one member on one device. `key` keys the hashes in the pod's reports; a browser gets none."""

    pod: str
    member: str
    device: str
    token: str
    key: str


class OutcomeRequest(Struct, frozen=True):
    answer: Answer
    real: bool | None = None
    owner: MemberId | None = None
    action: Action | None = None


class FileStatus(Struct, frozen=True):
    path: str
    status: Status
    lines: tuple[Span, ...]


class WorkspaceStatus(Struct, frozen=True):
    member: str
    workspace: str
    checkout: str
    repo: str
    branch: str | None
    operation: str | None
    notes: tuple[str, ...]
    reported_at: Moment
    file_count: int
    files: tuple[FileStatus, ...]


class CollisionStatus(Struct, frozen=True):
    """`settling`: gone for now, and closed if it stays so."""

    kind: Kind
    repo: str
    path: str
    severity: Severity
    cause: Cause
    engineers: tuple[str, ...]
    status: Literal["open", "settling"]


class PodStatus(Struct, frozen=True):
    pod: str
    member: str
    replay: bool
    settings: PodSettings
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    collisions: tuple[CollisionStatus, ...]
    interventions: tuple[Intervention, ...]


class Given(Struct, frozen=True):
    member: str
    answer: Answer


class OpenCard(Struct, frozen=True):
    intervention: Intervention
    answers: tuple[Given, ...]


class Snapshot(Struct, frozen=True):
    """All that the page shows, with each list cut to what fits on it."""

    pod: str
    member: str
    replay: bool
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    cards: tuple[OpenCard, ...]
    lessons: tuple[Lesson, ...]
    graph: PodGraph


class Acknowledged(Struct, frozen=True):
    """Kafka has the signal, at this offset of the pod's partition."""

    position: int
