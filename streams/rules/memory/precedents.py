"""How what the pod has learned changes what it says of a collision."""

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import RANK, Collision, Precedent
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject
from streams.rules.state.pod import Episode, Pod


def quiet_for(pod: Pod, collision: Collision) -> e.QuietLearned | None:
    certain = collision.conflict or collision.cause == "duplicate_task"
    quiet = None if certain or not pod.quiets else pod.quiets.get(Subject.of(collision).signature)
    return quiet.learned if quiet else None


def informed(pod: Pod, collision: Collision, episode: Episode | None) -> Collision:
    """The collision with what the pod knows of its file.

    A warning becomes critical if the same people's collision there was real before.
    """
    if not KINDS[collision.kind].is_shared_file:
        return collision
    lesson = pod.owners.get(Subject.of(collision).file) if pod.owners else None
    if lesson and episode and not episode.collision.seen_before and _came_first(episode, collision, lesson):
        lesson = None
    # Forgetting a lesson does not take back a card.
    was_raised = episode is not None and episode.collision.severity == "critical" and not episode.collision.conflict
    if not (lesson or was_raised):
        return collision
    # Learning something is no reason to interrupt again those who know of the collision already.
    untold = episode is None or episode.told is None
    repeats = lesson and untold and _was_real(pod, collision, lesson) and not quiet_for(pod, collision)
    rises = collision.severity == "warn" and (was_raised or repeats)
    return replace(collision, seen_before=_precedent(lesson), severity="critical" if rises else collision.severity)


def outdated(pod: Pod) -> list[Episode]:
    """The episodes that cite a lesson which has since been forgotten or changed."""
    return [
        episode
        for episode in pod.episodes.values()
        if (cited := episode.collision.seen_before)
        and not episode.gone
        and cited != _precedent(pod.owners.get(Subject.of(episode.collision).file))
    ]


def _precedent(lesson: e.OwnerLearned | None) -> Precedent | None:
    return Precedent(lesson.owner, lesson.action) if lesson else None


def _came_first(episode: Episode, collision: Collision, lesson: e.OwnerLearned) -> bool:
    """A collision is not its own precedent, nor that of the others on its card."""
    return episode.id == lesson.episode or collision.weight <= (RANK[episode.told], episode.told_conflict)


def _was_real(pod: Pod, collision: Collision, lesson: e.OwnerLearned) -> bool:
    subject = Subject.of(collision)
    signatures = (lesson.subject.signature, *(proof.signature for proof in pod.proofs.get(subject.file, ())))
    return subject.signature in signatures
