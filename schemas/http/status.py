"""A pod as `podmate status` shows it."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from schemas.domain.collisions import Alike, Held, Intervention, Severity, Side
from schemas.domain.kinds import Cause, Kind
from schemas.domain.pod_settings import PodSettings
from schemas.domain.screens import Observation, Origin
from schemas.domain.tasks import Task
from schemas.domain.updates import Update
from schemas.domain.work import Span, Status
from schemas.fields import Moment
from schemas.http.presence import Uncompared, Unseen


class FileStatus(Struct, frozen=True):
    path: str
    status: Status
    lines: tuple[Span, ...]
    symbols: tuple[str, ...] = ()


class ParkedStatus(Struct, frozen=True):
    how: Literal["branch", "stash"]
    branch: str | None
    file_count: int


class WorkspaceStatus(Struct, frozen=True):
    """`fetched_at` is when its copy of `target` was last known to be the remote's, to ten minutes.

    With any `notes`, it has work that is not in its report. `omitted` counts the changed files among that.
    """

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
    target: str | None = None
    fetched_at: Moment | None = None
    parked: tuple[ParkedStatus, ...] = ()
    omitted: int = 0


class ScreenStatus(Struct, frozen=True):
    member: str
    origin: Origin
    observation: Observation


class CollisionStatus(Struct, frozen=True):
    """`settling`: gone for now, and closed if it stays so. With the cause `unknown`, the file could not be compared."""

    kind: Kind
    repo: str
    path: str
    severity: Severity
    cause: Cause
    engineers: tuple[str, ...]
    status: Literal["open", "settling"]
    held: Held | None = None
    landed: bool = False
    episode: str = ""
    conflict: bool = False
    sides: tuple[Side, ...] = ()
    driver: str | None = None
    alike: Alike | UnsetType | None = UNSET
    target: str | None = None


class PodStatus(Struct, frozen=True):
    """No `collisions` means clear only if nothing is `uncompared` and no one is `unseen`.

    `interventions` wait for this member's answer, and `answered` are those still open that have it.
    """

    pod: str
    member: str
    replay: bool
    settings: PodSettings
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    collisions: tuple[CollisionStatus, ...]
    interventions: tuple[Intervention, ...]
    screens: tuple[ScreenStatus, ...] = ()
    tasks: tuple[Task, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    uncompared: Uncompared = Uncompared()
    answered: tuple[Intervention, ...] = ()
    updates: tuple[Update, ...] = ()
