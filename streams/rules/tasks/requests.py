"""A task's life: checked, planned, started or held, judged and finished. Every request gets an answer in the log.

A check, plan or start waits for the match stage's scores, and is decided on wording alone if they are late. Requests
are answered in the order of the log, so of two duplicates that start at one instant the second always finds the first.
"""

from datetime import datetime, timedelta
from itertools import takewhile

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.kinds import KINDS
from schemas.domain.tasks import FINISHED, TASK_ID_LENGTH, Match, Task, TaskAnswer, TaskStatus
from schemas.signals import TaskEnded, TaskJudged, TaskOpened, TaskScored, TaskStep
from streams.rules.detectors import table
from streams.rules.detectors.task import matches_for, party_of
from streams.rules.episodes.lifecycle import reconcile
from streams.rules.memory import verdicts
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Pod
from streams.rules.tasks.wording import in_words
from streams.rules.work import reports

SCORES_WITHIN = timedelta(seconds=1.5)
MAX_OPEN = 5_000


class _Refused(Exception):
    def __init__(self, why: e.Refusal, message: str) -> None:
        self.why = why
        self.message = message


def take_step(decision: Decision, step: TaskStep) -> None:
    try:
        if step.member not in decision.pod.members:
            raise _Refused("not_yours", "You are not a member of this pod.")
        if isinstance(step, TaskOpened):
            _open(decision, step)
        elif isinstance(step, TaskJudged):
            _judge(decision, step)
        else:
            _end(decision, step)
    except _Refused as refusal:
        decision.emit(e.RequestRefused(step.request, refusal.why, refusal.message))


def take_scores(decision: Decision, scored: TaskScored) -> None:
    """Scores that come after the answer change nothing."""
    if scored.request in decision.pod.waiting:
        for request in list(takewhile(lambda request: request != scored.request, decision.pod.waiting)):
            _answer(decision, request, None)
        _answer(decision, scored.request, scored.similarities)


def overdue(pod: Pod, now: datetime) -> list[str]:
    return list(takewhile(lambda request: now - pod.waiting[request].since >= SCORES_WITHIN, pod.waiting))


def answer_overdue(decision: Decision) -> None:
    for request in overdue(decision.pod, decision.at):
        _answer(decision, request, None)


def follow_work(decision: Decision) -> None:
    """A card about two tasks says whether their work looks alike, which this decision may have changed."""
    pod = decision.pod
    kinds = e.EpisodeOpened | e.CollisionChanged | e.CollisionCleared
    episodes = [pod.episodes.get(one.episode) for one in decision.events if isinstance(one, kinds)] if pod.tasks else []
    duplicates = (one.collision for one in episodes if one and KINDS[one.collision.kind].is_duplicate)
    if workspaces := {one.sides[-1].workspace for one in duplicates}:
        for task in [task for task in pod.tasks.values() if task.workspace in workspaces]:
            _reconcile(decision, task)


def cancel_all(decision: Decision, member: str) -> None:
    """Only its member can end a task, so those of one who has left would hold others' for ever."""
    for request, waiting in list(decision.pod.waiting.items()):
        if waiting.requested.member == member:
            decision.emit(e.RequestRefused(request, "not_yours", "You are no longer a member of this pod."))
    for task in [task for task in decision.pod.tasks.values() if task.member == member]:
        _change(decision, replace(task, status="cancelled", matches=()))


def _open(decision: Decision, step: TaskOpened) -> None:
    pod = decision.pod
    workspace = step.workspace and f"{step.member}/{step.workspace}"
    if step.text is None:
        task = _own(pod, step.member, step.task or "")
        task_id = task.id
        text = task.text
        workspace = workspace or task.workspace
    elif again := _asked_before(pod, step, workspace):
        task_id = again
        text = step.text
    elif step.how != "check" and len(pod.tasks) + len(pod.waiting) >= MAX_OPEN:
        raise _Refused("limit", f"This pod has {MAX_OPEN:,} open tasks, which is the limit: finish or cancel some.")
    else:
        task_id = decision.next_id()[:TASK_ID_LENGTH]
        text = step.text
    decision.emit(e.TaskRequested(step.request, step.member, step.how, task_id, text, workspace, step.override))


def _asked_before(pod: Pod, step: TaskOpened, workspace: str | None) -> str | None:
    """The same words from the same member and checkout are the same task, so a retry is harmless."""
    asking = step.member, workspace, step.text
    for one in (waiting.requested for waiting in pod.waiting.values()):
        if (one.member, one.workspace, one.text) == asking and one.how != "check":
            return one.task
    return next((one.id for one in pod.tasks.values() if (one.member, one.workspace, one.text) == asking), None)


def _answer(decision: Decision, request: str, similarities: dict[str, float] | None) -> None:
    pod = decision.pod
    asked = pod.waiting[request].requested
    matches = matches_for(pod, asked, similarities)
    known = pod.tasks.get(asked.task)
    if asked.how == "check":
        answer = TaskAnswer("checked", "", None, matches, similarities is None)
        decision.emit(e.RequestAnswered(request, replace(answer, message=in_words(answer))))
    elif asked.task in pod.finished:
        decision.emit(e.RequestRefused(request, "wrong_state", "That task was finished meanwhile."))
    elif known and (known.status == "started" or asked.how == "plan"):
        _reply(decision, request, known, similarities is None)
    else:
        status = "planned" if asked.how == "plan" else _start_status(matches)
        overridden = asked.override and status not in ("planned", "started")
        status = "started" if overridden else status
        task = Task(asked.task, asked.member, asked.text, status, asked.workspace, matches, overridden)
        _reply(decision, request, task, similarities is None)


def _judge(decision: Decision, step: TaskJudged) -> None:
    """A verdict can be given on any match with open work, and changed. Work that has ended since holds nothing."""
    pod = decision.pod
    task = _own(pod, step.member, step.task)
    matches = [_as_it_stands(pod, match) for match in task.matches]
    live = [match.task for match in matches if match.task in pod.tasks]
    awaited = [match.task for match in matches if match.escalated and match.verdict is None]
    chosen = [step.against] if step.against else awaited or [match.task for match in matches if match.holds]
    is_held = task.status in ("requires_verdict", "duplicate")
    if not (chosen or is_held):
        chosen = [match.task for match in matches if match.verdict and match.task in live]
    if len(chosen) > 1:
        raise _Refused("wrong_state", f"Say which task the verdict is against: {', '.join(chosen)}.")
    if step.against and all(match.task != step.against for match in matches):
        raise _Refused("unknown", "The task to judge against is not among this task's matches.")
    if not (chosen or is_held):
        raise _Refused("wrong_state", "That task awaits no verdict: say which task to judge it `against`.")
    matches = [
        replace(match, verdict=step.verdict, verdict_reason=step.reason)
        if match.task in chosen and match.task in live
        else match
        for match in matches
    ]
    status = task.status if task.status in ("planned", "started") else _start_status(matches)
    task = replace(task, matches=tuple(matches), status=status)
    verdicts.remember(decision, task, chosen)
    _reply(decision, step.request, task)


def _end(decision: Decision, step: TaskEnded) -> None:
    ended = decision.pod.finished.get(step.task)
    if ended and (ended.member, ended.status) == (step.member, step.status):
        _reply(decision, step.request, ended)
    else:
        task = _own(decision.pod, step.member, step.task)
        _reply(decision, step.request, replace(task, status=step.status, matches=()))


def _reply(decision: Decision, request: str, task: Task, lexical_only: bool = False) -> None:
    pod = decision.pod
    if task != (pod.tasks.get(task.id) or pod.finished.get(task.id)):
        _change(decision, task)
    answer = TaskAnswer(task.status, "", replace(task, matches=()), task.matches, lexical_only)
    decision.emit(e.RequestAnswered(request, replace(answer, message=in_words(answer))))


def _change(decision: Decision, task: Task) -> None:
    pod = decision.pod
    if task.status in FINISHED:
        for one in [*pod.tasks.values()]:
            if task.id in (one.id, *(match.task for match in one.matches)):
                verdicts.remember(decision, one)
    decision.emit(e.TaskChanged(task))
    _reconcile(decision, task)
    if task.workspace in pod.workspaces and any(match.verdict for match in task.matches):
        reports.reconcile_workspace(decision, task.workspace)


def _reconcile(decision: Decision, task: Task) -> None:
    reconcile(decision, table.of_task(decision.pod, task.id), lambda _: True, party=party_of(task.id))


def _own(pod: Pod, member: str, task_id: str) -> Task:
    if task_id in pod.finished:
        raise _Refused("wrong_state", f"That task is {pod.finished[task_id].status} already.")
    if task_id not in pod.tasks:
        raise _Refused("unknown", "This pod has no open task with that id: `podmate task list` shows them.")
    if pod.tasks[task_id].member != member:
        raise _Refused("not_yours", "That task is a teammate's, and only they can change it.")
    return pod.tasks[task_id]


def _as_it_stands(pod: Pod, match: Match) -> Match:
    if other := pod.tasks.get(match.task):
        return replace(match, status=other.status)
    ended = pod.finished.get(match.task)
    return replace(
        match, status=ended.status if ended else match.status, escalated=False, verdict=None, verdict_reason=None
    )


def _start_status(matches: list[Match] | tuple[Match, ...]) -> TaskStatus:
    if any(match.verdict == "duplicate" for match in matches):
        return "duplicate"
    return "requires_verdict" if any(match.holds for match in matches) else "started"
