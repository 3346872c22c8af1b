"""Git has stopped on a conflict in someone's checkout. Either a card foretold that, or it is counted as missed."""

from collections import defaultdict
from datetime import timedelta

from schemas import events as e
from schemas.domain.kinds import SEEN_IN_GIT
from schemas.domain.work import Stop
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod

_ROUNDING = timedelta(seconds=1)


def take(decision: Decision, reporter: Workspace, before: Workspace | None) -> None:
    for stop in reporter.work.stops:
        if not (before and stop in before.work.stops):
            concerned = _concerned(decision.pod, reporter, stop)
            for path in stop.paths:
                _take(decision, reporter, stop, path, concerned[path])


def _take(decision: Decision, reporter: Workspace, stop: Stop, path: str, episodes: list[Episode]) -> None:
    pod = decision.pod
    name = f"{stop.id}/{path}"
    is_new = name not in pod.stops
    # Git gives whole seconds.
    seconds_ago = max((decision.at - _ROUNDING - stop.at).total_seconds(), 0)
    cards = [pod.interventions[card] for one in episodes for card in one.course.cards if card in pod.interventions]
    # A card that this very report raised came no sooner than git.
    is_foretold = path in stop.foretold or any(raised.at and raised.at < decision.at for raised in cards)
    told = [episode for episode in episodes if episode.course.cards]
    # Where one card foretold a conflict, another that only warned of the same file was not what git stopped on.
    for episode in [one for one in told if one.collision.conflict] or told:
        decision.emit(e.ConflictMet(episode.id, name, stop.resolved, seconds_ago))
    # A cherry-pick is mostly a backport, which is no collision between two pieces of work.
    if is_new and not is_foretold and stop.operation != "cherry-pick":
        recorded = any(not episode.course.cards for episode in episodes)
        repo = reporter.work.checkout.repo.name
        decision.emit(e.ConflictMissed(name, reporter.member, repo, path, stop.operation, recorded))


def _concerned(pod: Pod, reporter: Workspace, stop: Stop) -> defaultdict[str, list[Episode]]:
    """By path, the episodes of this member's, and of those whose commits they merged."""
    marks = reporter.work.checkout.repo.marks
    commits = {*stop.commits}
    parties = {
        one.id
        for one in pod.workspaces.values()
        if one.shares_repo_with(reporter)
        for line in (one, *one.parked)
        if one.member == reporter.member or not commits.isdisjoint(line.work.checkout.commits)
    }
    found = defaultdict[str, list[Episode]](list)
    for episode in pod.episodes.values():
        collision = episode.collision
        is_own = collision.repo_id in marks and reporter.member in collision.engineers
        if collision.kind in SEEN_IN_GIT and (is_own or any(side.workspace in parties for side in collision.sides)):
            for path in {collision.path, *(side.path for side in collision.sides)}:
                found[path].append(episode)
    return found
