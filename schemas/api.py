"""The gateway's request and response bodies, beside `Report`, `Intervention` and `PodGraph`."""

from typing import Literal

from msgspec import Struct

from schemas.collisions import Answer, Cause, Intervention, Kind, Severity
from schemas.fields import Label, Moment
from schemas.settings import PodSettings
from schemas.work import Span, Status


class JoinRequest(Struct, frozen=True):
    invite: Label
    device_name: Label


class Membership(Struct, frozen=True):
    """`token` stands for one member on one device. `key` keys the hashes in the pod's reports."""

    pod: str
    member: str
    device: str
    token: str
    key: str


class OutcomeRequest(Struct, frozen=True):
    answer: Answer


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
