"""How a card ends, from what git did and not from what anyone answered, and who hears of it.

| When its collision has eased, and              | it ends as          | and the side that waits hears |
|------------------------------------------------|---------------------|-------------------------------|
| git stopped on the file, and that was finished | `resolved_in_merge` |                               |
| a break was merged before either side adapted  | `resolved_in_merge` |                               |
| a whole piece of work went, and did not land   | `abandoned`         | `cleared`                     |
| the other side landed                          | `avoided`           | `landed`                      |
| the other side changed its edit                | `avoided`           | `cleared`                     |

An undo may bring a collision back, so all this waits for the settle time, unless a merge has made it final. A conflict
of which one side has landed has not eased: the other side hears `landed`, and the card stays open. Nor does a card
end whose collision goes on as another.
"""

from datetime import datetime, timedelta

from schemas import events as e
from schemas.domain.collisions import Side
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject
from schemas.domain.updates import CardEnding
from streams.rules.follow_up import heirs, telling
from streams.rules.follow_up.sides import Fate, fate, landed_locally
from streams.rules.memory import learning
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod

ONE_MERGE = timedelta(minutes=1)
"""A merge in one worktree shows in the reports of the others within this long."""


def conclude_at_once(decision: Decision, start: int, rejoined: list[Episode]) -> None:
    """Looks at what the events from `start` on have made final."""
    pod = decision.pod
    events = decision.events[start:]
    just_told = {one.episode for one in events if isinstance(one, e.InterventionRaised)}
    landings = (one.episode for one in events if isinstance(one, e.CollisionLanded))
    landed = [pod.episodes.get(one) for one in landings if one not in just_told]
    telling.of_landings(decision, [*filter(None, landed), *rejoined])
    for event in (one for one in events if isinstance(one, e.CollisionChanged | e.CollisionLanded)):
        if (back := pod.episodes.get(event.episode)) and not back.eased_at:
            # The merge was undone.
            for card in back.course.cards if back.course.ending else ():
                decision.emit(e.CardEnded(card, back.id, Subject.of(back.collision), None))
    ids = [one.episode for one in events if isinstance(one, e.SideMoved | e.ConflictMet)]
    if any(isinstance(one, e.WorkChanged) and (one.finished or one.landed or one.main) for one in events):
        ids += pod.easing
    eased = [one for one in map(pod.episodes.get, dict.fromkeys(ids)) if one and one.eased_at and one.course.cards]
    final = [one for one in eased if _ending(pod, one) == "resolved_in_merge"]
    _end(decision, final)
    telling.of_easing(decision, [one for one in eased if one.gone], settled=False)


def settle(decision: Decision, episodes: list[Episode]) -> set[str]:
    """These are about to close. Returns those that are in doubt, whose cards go on with the episodes that follow."""
    episodes = [episode for episode in episodes if episode.course.cards]
    telling.of_easing(decision, episodes, settled=True)
    doubted = set()
    for episode in episodes:
        heir = None if episode.course.ending else heirs.heir_of(decision.pod, episode)
        if heir:
            heirs.carry(decision, episode, heir.id)
        elif heirs.is_in_doubt(episode):
            doubted.add(episode.id)
        else:
            _end(decision, [episode])
    return doubted


def _ending(pod: Pod, episode: Episode) -> CardEnding:
    course = episode.course
    # A conflict that was resolved while the collision went on was one with somebody else.
    if course.resolved_at and episode.eased_at and course.resolved_at >= episode.eased_at - ONE_MERGE:
        return "resolved_in_merge"
    breakage = episode.collision.breakage
    # Once the last side has merged the first, it has both pieces of work.
    sides = episode.collision.sides[-1:] if breakage and breakage.merged else episode.collision.sides
    fates = {fate(pod, episode, side) for side in sides}
    if fates & {"dropped", "unheard"}:
        return "abandoned"
    if breakage and (breakage.merged or _has_landed_broken(pod, episode, fates) or _broke_local_main(pod, episode)):
        return "resolved_in_merge"
    return "avoided"


def _has_landed_broken(pod: Pod, episode: Episode, fates: set[Fate]) -> bool:
    """The last side went to the remote's main branch with the very report that eased it."""
    departure = episode.course.left.get(episode.collision.sides[-1].workspace)
    collision = episode.collision
    is_second = collision.landed or KINDS[collision.kind].is_private
    if landed_locally(pod, episode, collision.sides[-1]):
        return False
    return bool(is_second and fates == {"landed"} and departure and departure.at == episode.eased_at)


def _broke_local_main(pod: Pod, episode: Episode) -> bool:
    """It eased only because a side went there, and both are there as they were."""
    sides = episode.collision.sides[episode.collision.landed :]
    are_there = all(landed_locally(pod, episode, side, True) for side in sides)
    return are_there and any(departure.at == episode.eased_at for departure in episode.course.left.values())


def _end(decision: Decision, episodes: list[Episode]) -> None:
    pod = decision.pod
    for episode in episodes:
        if (ending := _ending(pod, episode)) == episode.course.ending:
            continue
        merged_at = _merged_at(pod, episode, ending)
        for card in episode.course.cards:
            if raised := pod.interventions.get(card):
                seconds = max((merged_at - raised.at).total_seconds(), 0) if merged_at and raised.at else None
                decision.emit(ended := e.CardEnded(card, episode.id, raised.subject, ending, seconds))
                if ending == "resolved_in_merge" and KINDS[raised.subject.kind].is_shared_file:
                    second = _second(episode)
                    first = next((one for one in raised.subject.engineers if one != second.member), second.member)
                    learning.learn_from_git(decision, ended, first, second.workspace.rpartition("/")[0])


def _merged_at(pod: Pod, episode: Episode, ending: CardEnding) -> datetime | None:
    """When git stopped, or else when a side first landed."""
    course = episode.course
    if ending == "resolved_in_merge" and course.stopped_at:
        return course.stopped_at
    gone = (side for side in episode.collision.sides if side.workspace in course.left)
    landings = [course.left[side.workspace].at for side in gone if fate(pod, episode, side) == "landed"]
    return None if ending == "abandoned" else course.landed_at or min(landings, default=None)


def _second(episode: Episode) -> Side:
    """The side that was merged last, or else that was planned to be."""
    sides = episode.collision.sides
    plan = episode.course.plan
    is_turned = plan and not episode.collision.landed and plan.workspace == sides[-1].workspace
    return sides[0] if is_turned else sides[-1]
