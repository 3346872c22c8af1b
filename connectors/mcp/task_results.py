"""What the tools for tasks return."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from connectors.mcp.results import Result
from connectors.nearby.quoting import inert
from schemas.domain import tasks

SCOPE_SHOWN = 400


class Task(BaseModel):
    id: str
    member: str
    status: tasks.TaskStatus
    title: str
    scope: str
    action: str | None
    component: str | None

    @classmethod
    def of(cls, task: tasks.Task) -> "Task":
        return cls(id=task.id, **_described(task))


class Match(Task):
    task: Annotated[str, Field(description="The same as `id`: what `give_verdict` takes as `against`.")]
    score: float
    reason: str
    escalated: Annotated[bool, Field(description="Alike enough to need a verdict. The others only inform.")]
    verdict: tasks.Verdict | None
    verdict_reason: str | None


class TaskAnswer(Result):
    status: tasks.TaskStatus | Literal["checked"]
    message: str
    task: Annotated[Task | None, Field(description="Your own task. Null for a check.")]
    matches: Annotated[list[Match], Field(description="Other tasks that resemble it.")]
    lexical_only: Annotated[bool, Field(description="Only wording was compared, so a rewording may have been missed.")]
    checkout: Annotated[str | None, Field(description="The worktree that a new or started task is bound to.")] = None

    @classmethod
    def of(cls, answer: tasks.TaskAnswer) -> "TaskAnswer":
        matches = [
            Match(
                id=match.task,
                task=match.task,
                score=round(match.score, 3),
                reason=inert(match.reason, 300),
                escalated=match.escalated,
                verdict=match.verdict,
                verdict_reason=match.verdict_reason and inert(match.verdict_reason, 300),
                **_described(match),
            )
            for match in answer.matches
        ]
        return cls(
            status=answer.status,
            message=inert(answer.message, 600),
            task=Task.of(answer.task) if answer.task else None,
            matches=matches,
            lexical_only=answer.lexical_only,
        )


class Tasks(Result):
    tasks: list[Task]
    omitted: int


def _described(task: tasks.Task | tasks.Match) -> dict[str, Any]:
    text = task.text
    return {
        "member": inert(task.member, 64),
        "status": task.status,
        "title": inert(text.title, tasks.MAX_TITLE),
        "scope": inert(text.scope, SCOPE_SHOWN),
        "action": text.action and inert(text.action, 64),
        "component": text.component and inert(text.component, 64),
    }
