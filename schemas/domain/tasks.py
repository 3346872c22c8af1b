"""Declared tasks, and what Podmate answers when one is checked, planned or started."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.fields import Digest, Label, MemberId, Note, Score, Text

TASK_ID_LENGTH = 10
MAX_TITLE = 300
MAX_SCOPE = 2_000
MAX_MATCHES = 10

Title = Annotated[str, Meta(max_length=MAX_TITLE)]
Scope = Annotated[str, Meta(max_length=MAX_SCOPE)]
Tag = Annotated[str, Meta(max_length=64)]

Opening = Literal["check", "plan", "start"]
TaskStatus = Literal["planned", "requires_verdict", "duplicate", "started", "done", "cancelled"]
"""`requires_verdict` and `duplicate` are starts that are held."""

FINISHED: tuple[TaskStatus, ...] = ("done", "cancelled")
Verdict = Literal["duplicate", "distinct"]


class TaskText(Struct, frozen=True, omit_defaults=True):
    """`action` is what is done, such as add or remove. `component` is where, such as server or client."""

    title: Title
    scope: Scope = ""
    action: Tag | None = None
    component: Tag | None = None

    def __post_init__(self) -> None:
        if not any(character.isalnum() for character in self.title):
            raise ValueError("`title` has no words in it")


class Match(Struct, frozen=True):
    """Another task that resembles this one. Only an `escalated` match asks for a verdict; the others inform."""

    task: Digest
    member: MemberId
    text: TaskText
    status: TaskStatus
    score: Score
    reason: Note
    escalated: bool
    verdict: Verdict | None = None
    verdict_reason: Note | None = None

    @property
    def holds(self) -> bool:
        return self.verdict == "duplicate" or (self.escalated and self.verdict is None)


Matches = Annotated[tuple[Match, ...], Meta(max_length=MAX_MATCHES)]


class Task(Struct, frozen=True):
    """`matches` are as of its last plan or start. `overridden`: a person started it although it was held."""

    id: Digest
    member: MemberId
    text: TaskText
    status: TaskStatus
    workspace: Label | None = None
    matches: Matches = ()
    overridden: bool = False


class TaskAnswer(Struct, frozen=True):
    """`task` is null for a check. `lexical_only`: no model's scores came in time, so only wording was compared."""

    status: TaskStatus | Literal["checked"]
    message: Text
    task: Task | None = None
    matches: Matches = ()
    lexical_only: bool = False
