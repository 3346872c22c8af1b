"""The intervention stage: edge-triggered, so that one collision interrupts once.

An episode is one collision between the same parties about one thing. It fires when it opens at an interrupting
severity, and again only if that rises. When the collision goes or gets milder the episode stays, so an undo or a
rebase does not fire it twice. Only after the settle time does it close, and the next collision there is a new one. Once
its card is answered, a separate collision in the same file is a new one too.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Literal

from schemas import events as e
from schemas.domain.collisions import RANK, Collision
from schemas.domain.kinds import KINDS, SEEN_ON_SCREENS
from streams.rules.cards.recipients import Due, is_due, tell
from streams.rules.detectors.table import key_of
from streams.rules.episodes.continuity import (
    became_certain,
    branch_names,
    branches_left,
    branches_of,
    continuing,
    details,
    gist,
    has_moved_to,
    is_other_work,
    is_separate,
    left_behind,
    renamed,
    strays,
    undone_landings,
)
from streams.rules.follow_up import endings, heirs
from streams.rules.memory.precedents import informed
from streams.rules.prediction.collisions import held_back
from streams.rules.state import line_drift
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod

BRANCHES_KEPT = 20
SUSPENDED_FOR = timedelta(days=7)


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
    pod = decision.pod
    due = list[Due]()
    episodes = pod.episodes.values() if party is None else pod.episodes_of(party)
    known = {key_of(episode.collision): episode for episode in episodes if among(episode.collision)}
    paired = [(collision, known.pop(key_of(collision), None)) for collision in found]
    homeless = strays(pod, paired)
    by_name = renamed(known.values())
    left = left_behind(pod, paired)
    adopted = {episode.id for _, episode in paired if episode}
    for collision, episode in paired:
        options: list[Episode | None] = []
        if episode is None:
            moved = (by_name.get((side.workspace, side.path, key_of(collision).parties)) for side in collision.sides)
            options += homeless.get(branches_of(collision)), *(moved if KINDS[collision.kind].is_shared_file else ())
            if keys := branches_left(collision):
                options += map(undone_landings(pod, known.values()).get, keys)
        if episode is None or (episode.told is None and episode.collision.held == "review"):
            options += (one for one in left.get(collision.path, ()) if has_moved_to(pod, one, collision, decision.at))
        if earlier := next((one for one in options if one and one.id not in adopted), None):
            if episode:
                _close(decision, episode, "superseded")
                heirs.carry(decision, episode, earlier.id)
            adopted.add(earlier.id)
            known.pop(key_of(earlier.collision), None)
            episode = earlier
        episode, collision = _advance(decision, episode, unless_held(pod, collision, decision.at))
        if is_due(pod, episode, collision):
            due.append((episode, collision))
    for episode in known.values():
        is_back = episode.suspended and all(map(pod.workspaces.get, key_of(episode.collision).parties))
        if not episode.gone or is_back:
            decision.emit(e.CollisionCleared(episode.id))
    if due:
        tell(decision, due, by)


def _advance(decision: Decision, episode: Episode | None, found: Collision) -> Due:
    """The episode goes on with this collision, or gives way to a new one."""
    pod = decision.pod
    earlier = tuple[str, ...]()
    if episode and is_other_work(pod, episode, found):
        _close(decision, episode, "superseded")
        earlier = (*episode.earlier, *branch_names(episode.collision), *branch_names(found))[-BRANCHES_KEPT:]
    elif episode:
        collision = informed(pod, continuing(found, episode.collision), episode)
        if became_certain(episode, collision):
            found = continuing(found, episode.collision)
        elif is_separate(pod, episode, collision, decision.at):
            earlier = episode.earlier
        else:
            _follow(decision, episode, collision)
            return pod.episodes[episode.id], collision
        _close(decision, episode, "superseded")
    collision = informed(pod, found, None)
    episode_id = decision.next_id()
    decision.emit(e.EpisodeOpened(episode_id, collision, earlier=earlier))
    if episode:
        heirs.carry(decision, episode, episode_id)
    if episode and episode.landing:
        # Until the member fetches, nothing else knows of that change on the main branch.
        collision = continuing(collision, episode.collision)
        decision.emit(e.CollisionLanded(episode_id, collision, episode.landing, episode.landing_tip))
    return pod.episodes[episode_id], collision


def _follow(decision: Decision, episode: Episode, collision: Collision) -> None:
    if episode.gone or gist(collision) != gist(episode.collision):
        decision.emit(e.CollisionChanged(episode.id, collision))
    elif details(collision) != details(episode.collision) or line_drift.is_to_be_logged(
        decision.pod, episode, collision, decision.at
    ):
        decision.emit(e.CollisionChanged(episode.id, collision, minor=True))
    shelve(decision, episode, bool(collision.held))


def take_over(decision: Decision, episode: Episode, twin: Episode) -> None:
    """The twin is the same collision, and has told no one."""
    _close(decision, twin, "superseded")
    _advance(decision, episode, twin.collision)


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
    episodes = settled(decision.pod, decision.at)
    doubted = endings.settle(decision, episodes) if episodes else set()
    for episode in episodes:
        _close(decision, episode, "resolved")
        if not episode.gone:
            # Something milder remains. Getting better is no reason to interrupt, but getting worse again is.
            severity = episode.collision.severity
            interrupts = RANK[severity] >= RANK[decision.pod.settings.interrupt_at]
            episode_id = decision.next_id()
            decision.emit(
                e.EpisodeOpened(episode_id, episode.collision, severity if interrupts else None, follows=True)
            )
            if episode.id in doubted:
                heirs.carry(decision, episode, episode_id)


def _close(decision: Decision, episode: Episode, reason: Literal["resolved", "superseded"]) -> None:
    if episode.intervention:
        decision.emit(e.InterventionEnded(episode.intervention, reason))
    decision.emit(e.EpisodeClosed(episode.id))


def unless_held(pod: Pod, collision: Collision, now: datetime) -> Collision:
    """A workspace's lease is renewed every few hours, and that is when its collisions are looked at again."""
    for side in collision.sides:
        if (workspace := pod.workspaces.get(side.workspace)) and (why := workspace.held_as(now)):
            return held_back(collision, why)
    behind = pod.workspaces[collision.sides[-1].workspace].behind_local_main if collision.unpushed else []
    return held_back(collision, "dormant") if any(main.is_dormant(now) for _, main in behind) else collision
