"""What a pod learns from its members' answers."""

from hashlib import blake2b
from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.collisions import Action, Collision, Kind
from schemas.fields import Label, Moment, Text

LessonKind = Literal["owner", "quiet"]
"""`owner`: whose file it is, and what worked there. `quiet`: these people do not want this warning for a while."""


class Subject(Struct, frozen=True):
    """What repeats of one collision have in common. `engineers` are sorted."""

    kind: Kind
    repo: Label
    repo_id: Label
    path: Text
    engineers: Annotated[tuple[Label, ...], Meta(min_length=1, max_length=2)]

    @classmethod
    def of(cls, collision: Collision) -> "Subject":
        return cls(collision.kind, collision.repo, collision.repo_id, collision.path, (*sorted(collision.engineers),))

    @property
    def file(self) -> str:
        return f"{self.repo_id}:{self.path}"

    @property
    def signature(self) -> str:
        return blake2b("\0".join((self.kind, self.file, *self.engineers)).encode(), digest_size=6).hexdigest()


class Lesson(Struct, frozen=True):
    """A lesson in force. Its evidence is `member`'s answer to `intervention`."""

    id: str
    kind: LessonKind
    subject: Subject
    summary: str
    intervention: str
    member: str
    learned_at: Moment
    owner: str | None = None
    action: Action | None = None
    until: Moment | None = None
