"""Members' verdicts on whether two lines of work are the same change, from a card or from their tasks.

One stands until it is changed, or the work on either side has ended. What comes next on that branch is other work.
"""

from collections.abc import Iterable, Iterator

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.tasks import Match, Task, Verdict
from schemas.domain.verdicts import Judged, Line, pair_key
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Pod


def verdict_on(pod: Pod, first: Line, second: Line) -> Verdict | None:
    """Tasks may have been judged before their work began, and so before it had its branch."""
    if known := pod.judged.get(pair_key(first, second)):
        return known.verdict
    pair = {first[0], second[0]}
    own = (task for task in pod.tasks.values() if task.workspace in pair)
    given = (match.verdict for task in own for match, *two in _judged(pod, task) if {one.id for one in two} == pair)
    return next(given, None)


def lines_of(collision: Collision) -> tuple[Line, Line] | None:
    """None for one with the main branch that names no commit there."""
    first, second = ((side.workspace, side.branch) for side in (collision.sides[0], collision.sides[-1]))
    if collision.alike and collision.alike.commit:
        return second, (collision.alike.commit, None)
    return None if first == second or collision.landed else (first, second)


def record(decision: Decision, member: str, judged: Judged) -> None:
    if decision.pod.judged.get(pair_key(*judged.lines)) != judged:
        decision.emit(e.PairJudged(member, judged))


def remember(decision: Decision, task: Task, anew: Iterable[str] = ()) -> None:
    """The task's verdicts outlast it, where there is work. Those against the tasks in `anew` were just given."""
    for match, ours, theirs in [*_judged(decision.pod, task)]:
        is_news = match.task in anew or pair_key(ours.line, theirs.line) not in decision.pod.judged
        if match.verdict and is_news and ours.work.changes.files and theirs.work.changes.files:
            record(decision, task.member, Judged((ours.line, theirs.line), match.verdict))


def forget_ended(decision: Decision, before: Workspace) -> None:
    """After a report of this workspace's. A pause or a silence ends nothing."""
    pod = decision.pod
    after = pod.workspaces.get(before.id)
    if (after.work.checkout.operation or after.work.checkout.pushed) if after else pod.leases[before.id].expired:
        return
    ended = _with_work(before) - (_with_work(after) if after else set())
    for judged in [one for one in pod.judged.values() if not ended.isdisjoint(one.lines)]:
        decision.emit(e.PairJudged(before.member, judged, ended=True))


def _with_work(workspace: Workspace) -> set[Line]:
    return {one.line for one in (workspace, *workspace.parked) if one.work.changes.files}


def _judged(pod: Pod, task: Task) -> Iterator[tuple[Match, Workspace, Workspace]]:
    ours = pod.workspaces.get(task.workspace or "")
    for match in task.matches:
        other = pod.tasks.get(match.task) if match.verdict else None
        theirs = pod.workspaces.get(other.workspace or "") if other else None
        if ours and theirs and ours is not theirs:
            yield match, ours, theirs
