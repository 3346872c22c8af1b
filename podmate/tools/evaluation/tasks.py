"""`podmate eval tasks`: what a start of each row's task `a` would be told, with `b` declared before it."""

from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from podmate.terminal import print_json, warn
from podmate.tools.evaluation.rows import read_rows
from podmate.tools.evaluation.scoring import labels_of, model_or_none, print_rates
from schemas.codec import convert
from schemas.domain.tasks import FINISHED, TaskStatus, TaskText
from schemas.errors import Undecodable
from streams.matching.embedding import Embedder
from streams.rules.likeness.tasks import ESCALATE_AT, Judgement, judge, task_text


class Pair(Struct):
    """Each side is a title, or a task's fields. `b` may have a `status`."""

    a: str | dict[str, Any] | None
    b: str | dict[str, Any] | None
    duplicate: bool | None = None


class _Standing(Struct):
    status: TaskStatus = "started"


class Outcome(NamedTuple):
    judged: Judgement
    refused: str | None = None


def evaluate(path: Path, as_json: bool) -> None:
    pairs = read_rows(path, Pair)
    labels = [] if as_json else labels_of(path, "duplicate", [pair.duplicate for pair in pairs])
    model = model_or_none()
    found = outcomes(pairs, model)
    for number, (judged, refused) in enumerate(found, 1):
        if refused:
            warn(f"Row {number} of {path} counts as no match, since the gateway would refuse it: {refused}.")
        if as_json:
            row = {"score": judged.score, "warned": judged.warned, "escalated": judged.escalated}
            print_json(row | {"refused": refused} if refused else row)
    if not as_json:
        rules = {
            "warned": [one.judged.warned for one in found],
            "escalated": [one.judged.escalated for one in found],
            "with no guards": [one.judged.score >= ESCALATE_AT for one in found],
        }
        print_rates(rules, labels, model)


def outcomes(pairs: list[Pair], model: Embedder | None) -> list[Outcome]:
    read = [_tasks(pair) for pair in pairs]
    if model:
        # Together they share batches, which is several times faster.
        model.embed([task_text(task) for one in read if not isinstance(one, str) for task in one[:2]])
    return [
        Outcome(Judgement(0.0, False, False, ""), one) if isinstance(one, str) else Outcome(_judged(*one, model))
        for one in read
    ]


def _judged(a: TaskText, b: TaskText, finished: bool, model: Embedder | None) -> Judgement:
    return judge(a, b, model.similarities(task_text(a), [task_text(b)])[0] if model else None, finished=finished)


def _tasks(pair: Pair) -> tuple[TaskText, TaskText, bool] | str:
    """Both tasks and whether the second is finished, or why one is not a task."""
    tasks = []
    for name, side in (("a", pair.a), ("b", pair.b)):
        fields = side if isinstance(side, dict) else {"title": side or ""}
        try:
            tasks.append(convert(fields, TaskText))
            status = convert(fields, _Standing).status
        except Undecodable as error:
            return f"in `{name}`, {error}"
    return tasks[0], tasks[1], status in FINISHED
