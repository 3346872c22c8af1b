"""Who has work in which file: what a sidecar caches for the hooks, and what a coding agent can ask."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from schemas.codec import encode
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import Kind
from schemas.domain.mutes import Scope
from schemas.domain.updates import Update
from schemas.domain.verdicts import Judged
from schemas.domain.work import FileChange, Span, Status
from schemas.fields import FilePath, Moment
from schemas.http.presence import Behind, Unseen

MAX_PATHS = 100
PING_SECONDS = 5
MAX_CHANGE_BYTES = 2**16


class Place(Struct, frozen=True, omit_defaults=True):
    """A workspace. It is of the same repository as any checkout that has one of its `marks`.

    What its `foreign` commits changed is someone else's work. `notes`, `root` and `release` are its `Checkout`'s.
    """

    workspace: str
    member: str
    checkout: str
    branch: str | None
    marks: tuple[str, ...]
    reported_at: Moment
    fetched_at: Moment | None = None
    foreign: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    root: str = ""
    release: str | None = None


class Touch(Struct, frozen=True, omit_defaults=True):
    """One workspace's work in one file, there without a break `since` then, or cleared if no longer `current`.

    `commit` has all of that work, so it is no news to a checkout that has the commit. `change` is the reported
    `FileChange` as JSON, with which a laptop compares work that it has not reported. It is left out if it is very long.
    """

    workspace: str
    path: str
    status: Status
    since: Moment
    current: bool = True
    old_path: str | None = None
    lines: tuple[Span, ...] = ()
    symbols: tuple[str, ...] = ()
    commit: str | None = None
    change: str | None = None


def packed(file: FileChange) -> str | None:
    """As text, which Mongo, the gateway and the sidecar pass on at almost no cost."""
    data = encode(file)
    if len(data) > MAX_CHANGE_BYTES and file.names:
        return packed(replace(file, names=None))
    return data.decode() if len(data) <= MAX_CHANGE_BYTES else None


class Conflict(Struct, frozen=True):
    """Git will conflict between these workspaces, or between one and the main branch. `paths` are its names there.

    `driver` and `rebases`, which has one for each workspace, are the collision's ways out. With `breaks`, which says
    why, git will merge them and the result will not build. `local_main` names the main branch, if it is the local one.
    """

    kind: Kind
    path: str
    workspaces: tuple[str, ...]
    paths: tuple[str, ...]
    quiet: bool
    landed: bool = False
    held: bool = False
    driver: str | None = None
    rebases: tuple[str | None, ...] = ()
    breaks: str | None = None
    local_main: str | None = None


class Neighbourhood(Struct, frozen=True, omit_defaults=True):
    """In a stream, `places` and `touches` are those that changed. `conflicts`, `cards`, `mutes`, `updates`
    and `judged` are all of the member's own.

    Those, `members`, `unseen` and `behind` come with the last part of an update, which is `complete`. An answer is
    `complete` unless `touches` was cut.
    """

    places: tuple[Place, ...] = ()
    touches: tuple[Touch, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    cards: tuple[Intervention, ...] = ()
    members: tuple[str, ...] = ()
    complete: bool = False
    mutes: tuple[Scope, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    behind: Behind | None = None
    updates: tuple[Update, ...] = ()
    judged: tuple[Judged, ...] = ()


class NeighboursRequest(Struct, frozen=True):
    """Files or folders, from the top of the repository that has these `marks`."""

    marks: Annotated[tuple[Annotated[str, Meta(max_length=64)], ...], Meta(max_length=32)]
    paths: Annotated[tuple[FilePath, ...], Meta(max_length=MAX_PATHS)] = ()
