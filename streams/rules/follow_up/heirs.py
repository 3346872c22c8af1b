"""A collision that eases may go on as another: with the main branch, or with the same work in another checkout."""

from functools import partial

from schemas import events as e
from schemas.domain.collisions import Side, pair_of
from schemas.domain.kinds import KINDS
from streams.rules.follow_up.sides import fate, has_edits
from streams.rules.follow_up.updates import other_side
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod


def carry(decision: Decision, earlier: Episode, episode_id: str) -> None:
    course = earlier.course
    heir = decision.pod.episodes[episode_id]
    for card in () if course.ending else course.cards:
        if card not in heir.course.cards:
            decision.emit(e.CardCarried(card, episode_id))
    if course.plan and pair_of(earlier.collision) == pair_of(heir.collision):
        decision.emit(e.PlanChanged(episode_id, course.plan))


def heir_of(pod: Pod, episode: Episode) -> Episode | None:
    collision = episode.collision
    for side in collision.sides if len(collision.sides) == 2 and not collision.landed else ():
        other = other_side(collision, side)
        departure = episode.course.left.get(other.workspace)
        for one in standing_beside(pod, episode, side):
            if KINDS[one.collision.kind].is_private or one.collision.landed:
                # Work that has been rebased is compared no further with work that must be.
                is_heir = one.collision.conflict and (departure is None or fate(pod, episode, other) == "landed")
            else:
                theirs = min(one.collision.sides, key=partial(_likeness, side))
                is_moved = other.branch and (theirs.member, theirs.branch) == (other.member, other.branch)
                is_heir = bool(departure and (is_moved or has_edits(pod, theirs, departure.moved.edits)))
            if is_heir:
                return one
    return None


def _likeness(side: Side, other: Side) -> tuple[bool, bool]:
    """Both sides of a collision can be in one workspace."""
    return side.workspace == other.workspace, side.branch == other.branch


def standing_beside(pod: Pod, episode: Episode, side: Side) -> list[Episode]:
    """That side's other collisions in the same file."""
    return [
        one
        for one in pod.episodes_of(side.workspace)
        if not one.eased_at and one.collision.path == episode.collision.path
        if any(there.workspace == side.workspace for there in one.collision.sides[one.collision.landed :])
    ]


def is_in_doubt(episode: Episode) -> bool:
    """It has got milder only because its sides can no longer be compared."""
    return not episode.gone and episode.collision.cause == "unknown"


def rejoin(decision: Decision, start: int) -> list[Episode]:
    """A card that closed when its other side went away goes on, if that side has come back as part of main."""
    pod = decision.pod
    rejoined = []
    for event in decision.events[start:]:
        if isinstance(event, e.InterventionRaised) and KINDS[event.collision.kind].is_private:
            left = pod.left.get(f"{event.collision.sides[0].member}/{event.collision.path}")
            raised = pod.interventions.get(left.card) if left else None
            if left and raised and left.card in event.part_of.values() and left.card in pod.ended:
                if raised.subject.file == pod.interventions[event.intervention].subject.file:
                    decision.emit(e.CardEnded(left.card, raised.episode, raised.subject, None))
                    decision.emit(e.CardCarried(left.card, event.episode))
                rejoined.append(pod.episodes[event.episode])
    return rejoined
