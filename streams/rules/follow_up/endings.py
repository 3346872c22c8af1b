"""How a card ends, from what git did and not from what anyone answered, and who hears of it.

| When its collision has eased, and              | it ends as          | and the side that waits hears |
|------------------------------------------------|---------------------|-------------------------------|
| git stopped on the file, and that was finished | `resolved_in_merge` |                               |
| a whole piece of work went, and did not land   | `abandoned`         | `cleared`                     |
| the other side landed                          | `avoided`           | `landed`                      |
| the other side changed its edit                | `avoided`           | `cleared`                     |

An undo may bring a collision back, so all this waits for the settle time, unless a merge has made it final. A conflict
of which one side has landed has not eased: the other side hears `landed`, and the card stays open.
"""

import shlex
from datetime import datetime, timedelta

from schemas import events as e
from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject
from schemas.domain.updates import CardEnding
from streams.rules.cards.plans import pair_of
from streams.rules.detectors.interface import Key
from streams.rules.detectors.table import key_of
from streams.rules.follow_up.sides import Fate, fate
from streams.rules.follow_up.updates import Listener, Words, listeners, other_side, send
from streams.rules.memory import learning
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod

ONE_MERGE = timedelta(minutes=1)
"""A merge in one worktree shows in the reports of the others within this long."""


def carry(decision: Decision, earlier: Episode, episode_id: str) -> None:
    course = earlier.course
    for card in () if course.ending else course.cards:
        decision.emit(e.CardCarried(card, episode_id))
    if course.plan and pair_of(earlier.collision) == pair_of(decision.pod.episodes[episode_id].collision):
        decision.emit(e.PlanChanged(episode_id, course.plan))


def conclude_at_once(decision: Decision, start: int) -> None:
    """Looks at what the events from this one on have made final."""
    pod = decision.pod
    events = decision.events[start:]
    landed = [pod.episodes.get(one.episode) for one in events if isinstance(one, e.CollisionLanded)]
    waiting = [(one, one.collision.sides[-1]) for one in landed if one]
    # A conflict with the main branch joins an old card if that card's other side has come back as part of main.
    for event in events:
        if isinstance(event, e.InterventionRaised) and KINDS[event.collision.kind].is_private:
            left = pod.left.get(f"{event.collision.sides[0].member}/{event.collision.path}")
            if left and left.card in event.part_of.values() and left.card in pod.ended:
                waiting.append((pod.episodes[event.episode], event.collision.sides[0]))
    for listener in listeners(pod, waiting, dismissers_too=True):
        send(decision, listener, "landed", _landed(pod, listener, conflicts=True))
    for event in events:
        if isinstance(event, e.CollisionChanged) and (back := pod.episodes.get(event.episode)) and not back.eased_at:
            # The merge was undone.
            for card in back.course.cards if back.course.ending else ():
                decision.emit(e.CardEnded(card, back.id, Subject.of(back.collision), None))
    ids = [one.episode for one in events if isinstance(one, e.SideMoved | e.ConflictMet)]
    if any(isinstance(one, e.WorkChanged) and (one.finished or one.landed or one.main) for one in events):
        ids += pod.easing
    eased = [one for one in map(pod.episodes.get, dict.fromkeys(ids)) if one and one.eased_at and one.course.cards]
    final = [one for one in eased if _ending(pod, one) == "resolved_in_merge"]
    _end(decision, final)
    _tell(decision, [one for one in eased if one.gone], settled=False)


def settle(decision: Decision, episodes: list[Episode]) -> None:
    """These are about to close."""
    episodes = [episode for episode in episodes if episode.course.cards]
    _tell(decision, episodes, settled=True)
    for episode in episodes:
        if (heir := _heir(decision.pod, episode)) and not episode.course.ending:
            carry(decision, episode, heir.id)
        else:
            _end(decision, [episode])


def end_anew(decision: Decision, card: str, stopped_at: datetime) -> None:
    """For a card that closed when its other side went away, which has landed after all."""
    if raised := decision.pod.interventions.get(card):
        seconds = max((stopped_at - raised.at).total_seconds(), 0) if raised.at else None
        decision.emit(e.CardEnded(card, raised.episode, raised.subject, "resolved_in_merge", seconds))


def _heir(pod: Pod, episode: Episode) -> Episode | None:
    """Where one side has landed, the conflict with main that the other already had in that file."""
    collision = episode.collision
    for side in collision.sides if collision.conflict and episode.gone and not collision.landed else ():
        if len(collision.sides) == 2 and fate(pod, episode, other_side(collision, side)) == "landed":
            key = Key("main", collision.path, frozenset([side.workspace]))
            standing = (one for one in pod.episodes_of(side.workspace) if not one.eased_at and one.collision.conflict)
            return next((one for one in standing if key_of(one.collision) == key), None)
    return None


def _ending(pod: Pod, episode: Episode) -> CardEnding:
    course = episode.course
    # A conflict that was resolved while the collision went on was one with somebody else.
    if course.resolved_at and episode.eased_at and course.resolved_at >= episode.eased_at - ONE_MERGE:
        return "resolved_in_merge"
    fates = {fate(pod, episode, side) for side in episode.collision.sides}
    return "abandoned" if fates & {"dropped", "unheard"} else "avoided"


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


def _tell(decision: Decision, episodes: list[Episode], settled: bool) -> None:
    """Whoever eased the collision knows, and whoever has landed or dropped their work waits for nothing."""
    pod = decision.pod
    waiting: dict[Fate, list[tuple[Episode, Side]]] = {}
    for episode in episodes:
        collision = episode.collision
        for side in collision.sides if len(collision.sides) == 2 and not collision.landed else ():
            other = other_side(collision, side)
            theirs = fate(pod, episode, other)
            has_acted = theirs != "going_on" or episode.course.eased_by == other.workspace
            if has_acted and (settled or theirs == "landed") and fate(pod, episode, side) == "going_on":
                waiting.setdefault(theirs, []).append((episode, side))
    for theirs, some in waiting.items():
        for listener in listeners(pod, some):
            if _collides_still(pod, listener):
                continue
            if theirs == "landed":
                conflicts = any(_heir(pod, episode) for episode in listener.episodes)
                send(decision, listener, "landed", _landed(pod, listener, conflicts), final=not conflicts)
            else:
                send(decision, listener, "cleared", _cleared(listener, theirs), final=True)


def _collides_still(pod: Pod, listener: Listener) -> bool:
    """In another file of the same card."""
    return any(
        not episode.eased_at
        and any(side.workspace == listener.other.workspace for side in episode.collision.sides)
        and (raised := pod.interventions.get(episode.intervention or ""))
        and raised.cards.get(listener.side.member) == listener.lead
        for episode in pod.episodes_of(listener.side.workspace)
    )


def _landed(pod: Pod, listener: Listener, conflicts: bool) -> Words:
    collision = listener.collision
    ours = listener.name(listener.side)
    target = collision.target or "main"
    whose = f" from {listener.name(listener.other)}" * (listener.other != listener.side)
    message = f"The change to {listener.files}{whose} has landed on {target}. "
    if collision.breaks:
        message += f"{ours} can rebase now, and must then bring the change in line with it."
    elif conflicts:
        message += f"{ours} can rebase now, and git will stop on the conflict."
    else:
        message += f"{ours} can rebase now, and try the two together."
    return Words(message, _rebase(pod, collision, listener.side))


def _rebase(pod: Pod, collision: Collision, side: Side) -> str:
    workspace = pod.workspaces.get(side.workspace)
    checkout = workspace.work.checkout if workspace else None
    target = (checkout and checkout.target) or collision.target or "main"
    is_parked = checkout and side.branch and checkout.branch != side.branch
    rebase = side.rebase or shlex.join(["git", "rebase", "--autostash", target, *[side.branch or ""] * bool(is_parked)])
    has_remote = bool(checkout and checkout.fetched_at) or target.startswith(("origin/", "upstream/"))
    return f"git fetch && {rebase}" if has_remote else rebase


def _cleared(listener: Listener, theirs: Fate) -> Words:
    name = listener.name(listener.other)
    ours = listener.name(listener.side)
    if theirs == "unheard":
        return Words(
            f"{name} no longer reports the change to {listener.files}, so its card is closed.", "podmate check"
        )
    has_left = listener.other.workspace in listener.episodes[0].course.left
    did = f"has withdrawn the change to {listener.files}" if has_left else f"has reworked {listener.files}"
    return Words(f"{name} {did}, so {ours} need not wait.", "podmate check")
