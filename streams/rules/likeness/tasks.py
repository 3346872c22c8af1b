"""Whether two tasks are the same work."""

import re
from typing import NamedTuple

from schemas.tasks import TaskText

ESCALATE_AT = 0.50
WARN_AT = 0.30


class Judgement(NamedTuple):
    score: float
    warned: bool
    escalated: bool
    reason: str


def task_text(task: TaskText) -> str:
    return f"{task.title} {task.scope}".strip()


def lexical(a: TaskText, b: TaskText) -> float:
    left, right = (set(re.findall(r"\w+", task_text(task).lower())) for task in (a, b))
    return len(left & right) / len(left | right)


def judge(
    a: TaskText,
    b: TaskText,
    semantic: float | None,
    *,
    finished: bool = False,
    shared_symbols: tuple[str, ...] = (),
    threshold: float = ESCALATE_AT,
) -> Judgement:
    score = min(1.0, max(lexical(a, b), semantic or 0.0))
    return Judgement(score, score >= min(WARN_AT, threshold), score >= threshold and not finished, "similar wording")
