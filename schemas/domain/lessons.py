"""What a pod learns from its members' answers."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.domain.collisions import Action, Collision
from schemas.domain.kinds import Kind
from schemas.fields import Label, Moment, Text
from schemas.text import counted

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
    """A lesson in force. Its evidence is `member`'s answer to `intervention`, or with `by_git`, a conflict on it.

    The lessons that one answer to a whole card taught have the same `choice`, and are forgotten together.
    """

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
    choice: str | None = None
    by_git: bool = False


class Taught(Struct, frozen=True):
    """What one answer taught: `count` lessons, of which this is the first."""

    lesson: Lesson
    count: int
    summary: str


def by_answer(lessons: Iterable[Lesson]) -> list[Taught]:
    groups: dict[str, list[Lesson]] = {}
    for lesson in lessons:
        groups.setdefault(lesson.choice or lesson.id, []).append(lesson)
    return [_taught(sorted(group, key=lambda one: (one.subject.path, one.id))) for group in groups.values()]


def _taught(lessons: list[Lesson]) -> Taught:
    first = lessons[0]
    more = len(lessons) - 1
    alike = {(one.owner, one.action, one.kind == "quiet" and one.subject.engineers) for one in lessons}
    rest = f" The same answer taught {counted(more, 'more lesson')}."
    if len(alike) == 1:
        rest = f" The same for {counted(more, 'more file')}."
    return Taught(first, len(lessons), first.summary + rest * bool(more))
