"""What a member has asked not to be told of."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from hashlib import blake2b
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from schemas.domain.collisions import Collision, Intervention
from schemas.domain.kinds import KINDS
from schemas.domain.work import parents
from schemas.fields import Digest, Label, Moment

MAX_MUTES = 100
MAX_SECONDS = 365 * 86_400

Seconds = Annotated[float, Meta(gt=0, le=MAX_SECONDS)]
MuteKind = Literal["worktree", "branch", "path", "teammate"]


class Party(NamedTuple):
    """A `pushed` branch also goes by that name, which has its remote's in it."""

    member: str
    workspace: str
    branch: str | None
    pushed: str | None = None


class Scope(Struct, frozen=True, omit_defaults=True):
    """`value` is a workspace's id, a pattern or a member, and `name` is what to call a workspace.

    A branch or a path is muted in the repository that has this name or one of these `marks`; with no name, in all.
    """

    kind: MuteKind
    value: Annotated[str, Meta(min_length=1, max_length=255)]
    name: Label | None = None
    repo: Label | None = None
    marks: Annotated[tuple[Digest, ...], Meta(max_length=32)] = ()

    def id_for(self, member: str) -> str:
        """Muting the same thing again replaces the first mute."""
        return blake2b("\0".join((member, self.kind, self.value, self.repo or "")).encode(), digest_size=4).hexdigest()

    def covers(self, member: str, about: Collision | Intervention) -> bool:
        elsewhere = self.repo and about.repo and about.repo != self.repo and about.repo_id not in self.marks
        paths = (about.path,) if KINDS[about.kind].has_path else ()
        parties = (
            Party(one.member, one.workspace, one.branch, one.checkout if one.pushed_at else None) for one in about.sides
        )
        return not elsewhere and self.matches(member, paths, parties)

    def matches(self, member: str, paths: Iterable[str], parties: Iterable[Party]) -> bool:
        match self.kind:
            case "worktree":
                return any(party.workspace == f"{member}/{self.value}" for party in parties)
            case "branch":
                names = (name for party in parties for name in (party.branch, party.pushed) if name)
                return any(fnmatchcase(name, self.value) for name in names)
            case "teammate":
                return any(party.member == self.value != member for party in parties)
            case "path":
                return any(_is_under(path, self.value) for path in paths)

    def __str__(self) -> str:
        return f"the {self.kind} {self.name or self.value}{f' in {self.repo}' if self.repo else ''}"


class Mute(Struct, frozen=True):
    id: str
    member: str
    scope: Scope
    until: Moment | None = None


def _is_under(path: str, pattern: str) -> bool:
    """A pattern with no slash is a name at any depth. A name such as `[id].tsx` also stands for itself."""
    anchored = "/" in pattern.rstrip("/")
    pattern = pattern.strip("/")
    names = [path, *parents(path)] if anchored else path.split("/")
    forms = {pattern, pattern.removeprefix("**/").replace("/**/", "/")}
    return any(name == form or fnmatchcase(name, form) for name in names for form in forms)
