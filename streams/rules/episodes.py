"""The intervention stage: edge-triggered, so that one collision interrupts once.

An episode is one collision between the same parties about one thing. It fires when it opens at an interrupting
severity, and again only if that rises. When the collision goes or gets milder the episode stays, so an undo or a
rebase does not fire it twice. Only after the settle time does it close, and the next collision there is a new one.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Literal

from schemas import events as e
from schemas.collisions import RANK, SEEN_ON_SCREENS, Collision
from streams.rules.collisions import Workspace, held_back
from streams.rules.continuity import (
    became_certain,
    branch_names,
    branches_of,
    continuing,
    gist,
    is_other_work,
    key_of,
    renamed,
    strays,
)
from streams.rules.decision import Decision
from streams.rules.learning import informed
from streams.rules.state import Episode, Pod
from streams.rules.telling import Due, is_due, tell

BRANCHES_KEPT = 20
SUSPENDED_FOR = timedelta(days=7)
DORMANT_AFTER = timedelta(days=14)


def reconcile(
    decision: Decision,
    found: Iterable[Collision],
    among: Callable[[Collision], bool],
    by: str | None = None,
    party: str | None = None,
) -> None:
    """Bring the episodes that `among` picks in line with the collisions that there are now, after `by`'s report.

    Naming the `party` that they all have spares a look at the others.
    """
    pod, due = decision.pod, list[Due]()
    episodes = pod.episodes.values() if party is None else pod.episodes_of(party)
    known = {key_of(episode.collision): episode for episode in episodes if among(episode.collision)}
    paired = [(collision, known.pop(key_of(collision), None)) for collision in found]
    homeless = strays(pod, paired)
    by_name, adopted = renamed(known.values()), set[str]()
    for collision, episode in paired:
        if episode is None:
            moved = (by_name.get((side.workspace, side.path, key_of(collision)[2])) for side in collision.sides)
            options = homeless.get(branches_of(collision)), *(moved if collision.kind == "file" else ())
            if episode := next((one for one in options if one and one.id not in adopted), None):
                adopted.add(episode.id)
                known.pop(key_of(episode.collision), None)
        collision, earlier = unless_dormant(pod, collision, decision.at), tuple[str, ...]()
        if episode and is_other_work(pod, episode, collision):
            _close(decision, episode, "superseded")
            earlier = (*episode.earlier, *branch_names(episode.collision), *branch_names(collision))[-BRANCHES_KEPT:]
            episode = None
        collision = continuing(collision, episode.collision) if episode else collision
        if episode and became_certain(episode, collision):
            _close(decision, episode, "superseded")
            episode = None
        collision = informed(pod, collision, episode)
        if episode is None:
            episode_id = decision.next_id()
            decision.emit(e.EpisodeOpened(episode_id, collision, earlier=earlier))
        else:
            episode_id = episode.id
            if episode.gone or gist(collision) != gist(episode.collision):
                decision.emit(e.CollisionChanged(episode_id, collision))
            shelve(decision, episode, bool(collision.held))
        if is_due(pod, pod.episodes[episode_id], collision):
            due.append((pod.episodes[episode_id], collision))
    for episode in known.values():
        is_back = episode.suspended and all(map(pod.workspaces.get, key_of(episode.collision)[2]))
        if not episode.gone or is_back:
            decision.emit(e.CollisionCleared(episode.id))
    if due:
        tell(decision, due, by)


def fire_untold(decision: Decision) -> None:
    """After `interrupt_at` is lowered, or a dismissal or a mute ends: cards for the open collisions that lack one."""
    pod = decision.pod
    tell(
        decision,
        [(one, one.collision) for one in pod.episodes.values() if not one.gone and is_due(pod, one, one.collision)],
    )


def shelve(decision: Decision, episode: Episode, shelved: bool) -> None:
    if episode.intervention and episode.shelved != shelved:
        decision.emit(e.InterventionRevised(episode.intervention, episode.id, shelved))


def settled(pod: Pod, now: datetime) -> list[Episode]:
    def patience(episode: Episode) -> timedelta:
        on_screens = episode.collision.kind in SEEN_ON_SCREENS
        seconds = pod.settings.screen_settle_seconds if on_screens else pod.settings.settle_seconds
        return SUSPENDED_FOR if episode.suspended else timedelta(seconds=seconds)

    easing = map(pod.episodes.__getitem__, pod.easing)
    return [one for one in easing if one.eased_at and one.eased_at + patience(one) <= now]


def close_settled(decision: Decision) -> None:
    for episode in settled(decision.pod, decision.at):
        _close(decision, episode, "resolved")
        if not episode.gone:
            # Something milder remains. Getting better is no reason to interrupt, but getting worse again is.
            severity = episode.collision.severity
            interrupts = RANK[severity] >= RANK[decision.pod.settings.interrupt_at]
            decision.emit(
                e.EpisodeOpened(decision.next_id(), episode.collision, severity if interrupts else None, follows=True)
            )


def _close(decision: Decision, episode: Episode, reason: Literal["resolved", "superseded"]) -> None:
    if episode.intervention:
        decision.emit(e.InterventionEnded(episode.intervention, reason))
    decision.emit(e.EpisodeClosed(episode.id))


def unless_dormant(pod: Pod, collision: Collision, now: datetime) -> Collision:
    """A workspace's lease is renewed every few hours, and that is when its collisions are looked at again."""
    for side in collision.sides:
        if (workspace := pod.workspaces.get(side.workspace)) and is_dormant(workspace, now):
            return held_back(collision, "dormant")
    return collision


def is_dormant(workspace: Workspace, now: datetime) -> bool:
    touched_at = workspace.work.checkout.touched_at
    return touched_at is not None and now - touched_at >= DORMANT_AFTER
