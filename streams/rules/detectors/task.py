"""Which other tasks a task resembles, and the collisions that follow from that."""

from collections.abc import Iterator

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import RANK, Alike, Card, Collision, Severity, Side
from schemas.domain.kinds import KINDS
from schemas.domain.tasks import FINISHED, MAX_MATCHES, Match, Task
from schemas.domain.verdicts import pair_key
from streams.rules.detectors.interface import Detector, key_with
from streams.rules.detectors.phrases import sentence
from streams.rules.likeness.tasks import judge
from streams.rules.prediction.duplicates import are_unrelated, likeness_of
from streams.rules.state.pod import Pod

MAX_SHARED = 5


def other_tasks(pod: Pod, requested: e.TaskRequested) -> list[Task]:
    """Open tasks, recently finished ones, and those that are being opened at this very moment."""
    coming = {
        one.task: Task(one.task, one.member, one.text, "planned", one.workspace)
        for one in (waiting.requested for waiting in pod.waiting.values())
        if one.how != "check"
    }
    return [task for task in (coming | pod.finished | pod.tasks).values() if task.id != requested.task]


def matches_for(pod: Pod, requested: e.TaskRequested, similarities: dict[str, float] | None) -> tuple[Match, ...]:
    """Those that hold a start come first, so that they are the last to be cut."""
    found = []
    threshold = pod.settings.escalate_at
    own = pod.tasks.get(requested.task)
    shared = _shared_symbols(pod, requested.workspace)
    earlier = {match.task: match for match in own.matches if match.verdict} if own else {}
    for other in other_tasks(pod, requested):
        semantic = None if similarities is None else similarities.get(other.id)
        symbols = shared.get(other.workspace or "", ()) if other.status == "started" else ()
        finished = other.status in FINISHED
        work = _same_work(pod, requested.workspace, other.workspace) if other.status == "started" else None
        judged = judge(
            requested.text,
            other.text,
            semantic,
            finished=finished,
            shared_symbols=symbols,
            same_work=work,
            threshold=threshold,
        )
        if judged.warned or judged.escalated or other.id in earlier:
            score = min(max(round(judged.score, 3), 0), 1)
            match = Match(
                other.id, other.member, other.text, other.status, score, judged.reason[:400], judged.escalated
            )
            found.append(_in_context(pod, match, requested.task, earlier.get(other.id)))
    found.sort(key=lambda match: (not match.holds, match.verdict is None, -match.score, match.task))
    return tuple(found[:MAX_MATCHES])


def collisions(pod: Pod, task_id: str) -> list[Collision]:
    """One for each pair of open tasks that this task is in. A verdict from either side outweighs a score."""
    if task_id not in pod.tasks:
        return []
    strongest: dict[str, tuple[tuple[bool, int], Collision]] = {}
    for task, match in _pairs(pod, task_id):
        collision = _collision(pod.tasks[match.task], task, match)
        collision = replace(collision, alike=_alike(pod, task.workspace, pod.tasks[match.task].workspace))
        other = match.task if task.id == task_id else task.id
        weight = match.verdict is not None, RANK[collision.severity]
        if other not in strongest or weight > strongest[other][0]:
            strongest[other] = weight, collision
    return [
        collision for (judged, _), collision in strongest.values() if not judged or collision.cause == "duplicate_task"
    ]


def party_of(task_id: str) -> str:
    return f"task:{task_id}"


def _in_context(pod: Pod, match: Match, task_id: str, earlier: Match | None) -> Match:
    """A verdict on a pair stands. Of two duplicates, only the one that came second is held."""
    if match.status in FINISHED:
        return match
    if earlier:
        return replace(match, verdict=earlier.verdict, verdict_reason=earlier.verdict_reason)
    if (other := pod.tasks.get(match.task)) is None:
        return replace(match, escalated=False, reason=f"{match.reason} It is being opened just after this one.")
    theirs = next((one for one in other.matches if one.task == task_id), None)
    if theirs and theirs.verdict == "distinct":
        return replace(match, verdict=theirs.verdict, verdict_reason=theirs.verdict_reason)
    if other.status == "duplicate" or (other.status == "requires_verdict" and theirs and theirs.holds):
        return replace(match, escalated=False, reason=f"{match.reason} That task is the one being held.")
    return match


def _pairs(pod: Pod, task_id: str) -> Iterator[tuple[Task, Match]]:
    for task in pod.tasks.values():
        for match in task.matches:
            if task_id in (task.id, match.task) and match.task in pod.tasks:
                yield task, match


def _collision(first: Task, second: Task, match: Match) -> Collision:
    confirmed = match.verdict == "duplicate"
    severity: Severity = "info" if second.overridden or not match.holds else "critical" if confirmed else "warn"
    return Collision(
        kind="task",
        repo="",
        repo_id="",
        path=first.text.title,
        severity=severity,
        cause="duplicate_task" if confirmed else "similar_task",
        conflict=False,
        sides=tuple(
            Side(one.member, party_of(one.id), "", None, one.text.title, "declared") for one in (first, second)
        ),
        score=match.score,
        reason=match.verdict_reason if confirmed else match.reason,
    )


def _alike(pod: Pod, first: str | None, second: str | None) -> Alike | UnsetType:
    for episode in pod.episodes_of(first or ""):
        collision = episode.collision
        is_open = KINDS[collision.kind].is_duplicate and not (episode.gone or collision.held)
        if is_open and first != second and {side.workspace for side in collision.sides} == {first, second}:
            return collision.alike or UNSET
    return UNSET


def _same_work(pod: Pod, first: str | None, second: str | None) -> bool | None:
    """What the changes so far in two workspaces say, if anything."""
    ours, theirs = (pod.workspaces.get(one or "") for one in (first, second))
    if not (ours and theirs and ours is not theirs and ours.shares_repo_with(theirs)):
        return None
    if known := pod.judged.get(pair_key(ours.line, theirs.line)):
        return known.verdict == "duplicate"
    if (found := likeness_of(ours, theirs)) and found.is_alike:
        return True
    return False if found and are_unrelated(ours, theirs, found) else None


def _shared_symbols(pod: Pod, workspace_id: str | None) -> dict[str, tuple[str, ...]]:
    """For each other workspace, the functions that it and this one are both changing."""
    mine = pod.workspaces.get(workspace_id or "")
    if mine is None:
        return {}
    shared = {}
    changed = {path: file.symbols for path, file in mine.footprint.present.items()}
    for other in pod.workspaces.values():
        if other is not mine and mine.shares_repo_with(other):
            theirs = other.footprint.apart_from(mine.footprint).present
            names = [
                name for path in theirs if path in changed for name in theirs[path].symbols if name in changed[path]
            ]
            shared[other.id] = tuple(dict.fromkeys(names))[:MAX_SHARED]
    return shared


def _card(collision: Collision) -> Card:
    """Until a verdict confirms it, only the newcomer is interrupted."""
    first, second = collision.sides
    theirs = f'{first.member}\'s task "{first.path}"'
    new = f'{second.member}\'s task "{second.path}"'
    if collision.cause == "duplicate_task":
        return Card(
            f"{new} duplicates {theirs}.",
            f"{second.member}'s verdict: {collision.reason}",
            f"Agree who does it, and cancel the other. {first.member} was there first.",
            "ping_teammate",
            voice=f"{second.member} and {first.member} have taken on the same task.",
        )
    task, against = (side.workspace.partition(":")[2] for side in (second, first))
    step = f"Compare them, then: podmate task verdict {task} duplicate|distinct --against {against} --reason WHY"
    return Card(
        f"{new} may duplicate {theirs}.", sentence(collision.reason), step, "ping_teammate", to=(second.member,)
    )


DETECTOR = Detector(_card, lambda collision: key_with(collision, ""), of_task=collisions)
