"""What a pod learns from answers, and how that changes what it says next.

Accepting a real collision teaches whose file it is and what worked. Dismissing one quiets its like, for those people,
for a while, and never when git will conflict. A lesson stands only as long as the answer behind it does.
"""

from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import Collision, Precedent
from schemas.lessons import Subject
from schemas.signals import Answered, ForgetAsked
from streams.rules.decision import Decision, Undecidable
from streams.rules.state import Episode, Pod, Raised

Learned = e.OwnerLearned | e.QuietLearned


def take_answer(decision: Decision, answer: Answered) -> None:
    pod = decision.pod
    raised = pod.interventions.get(answer.intervention)
    if raised is None or answer.member not in raised.subject.engineers:
        raise Undecidable("the answer is to an intervention that this member was not given")
    if answer.owner and answer.owner not in pod.members:
        raise Undecidable("the chosen owner is not a member of this pod")
    earlier = next((outcome for outcome in raised.outcomes if outcome.member == answer.member), None)
    outcome = _outcome(raised, answer)
    repeated = earlier and replace(earlier, replaces=None) == outcome
    if not repeated:
        decision.emit(replace(outcome, replaces=earlier.answer if earlier else None))
    # The main branch has no owner to learn, and only ever speaks up for a conflict.
    if raised.subject.kind == "main" or (repeated and not (answer.owner or answer.action)):
        return
    if _teaches_owner(outcome):
        _learn_owner(decision, raised, answer)
    else:
        _take_back_owner(decision, outcome)
    if quiet := pod.quiets.get(raised.subject.signature):
        _end(decision, quiet.learned, "overruled")
    if outcome.answer == "dismissed" and (days := pod.settings.quiet_days):
        decision.emit(
            e.QuietLearned(decision.next_id(), answer.intervention, raised.episode, answer.member, raised.subject, days)
        )


def forget(decision: Decision, asked: ForgetAsked) -> None:
    """Forgetting what is not known changes nothing, so asking twice is harmless."""
    lessons: list[Learned] = [*decision.pod.owners.values(), *(quiet.learned for quiet in decision.pod.quiets.values())]
    for lesson in lessons:
        if lesson.lesson == asked.lesson:
            _end(decision, lesson, "forgotten", asked.member)


def expired(pod: Pod, now: datetime) -> list[e.QuietLearned]:
    return [quiet.learned for quiet in pod.quiets.values() if quiet.until <= now]


def end_expired(decision: Decision) -> None:
    for lesson in expired(decision.pod, decision.at):
        _end(decision, lesson, "expired")


def quiet_for(pod: Pod, collision: Collision) -> e.QuietLearned | None:
    quiet = None if collision.conflict or not pod.quiets else pod.quiets.get(Subject.of(collision).signature)
    return quiet.learned if quiet else None


def informed(pod: Pod, collision: Collision, episode: Episode | None) -> Collision:
    """The collision with what the pod knows of its file. A warning whose like was real before becomes critical."""
    lesson = pod.owners.get(Subject.of(collision).file) if pod.owners and collision.kind == "file" else None
    if lesson is None:
        return collision
    if episode and episode.id == lesson.episode:
        # An episode is not its own precedent.
        known = episode.collision.seen_before
    else:
        known = Precedent(lesson.owner, lesson.action)
    # Learning something is no reason to interrupt again those who know of the collision already.
    untold = episode is None or episode.told is None
    raised = episode is not None and episode.collision.severity == "critical" and not episode.collision.conflict
    rises = known and collision.severity == "warn" and (raised or (untold and not quiet_for(pod, collision)))
    return replace(collision, seen_before=known, severity="critical" if rises else collision.severity)


def _outcome(raised: Raised, answer: Answered) -> e.OutcomeRecorded:
    """Git's evidence shows a conflict or a shared function to be real. For less than that, the answer has to."""
    proven = raised.conflict or raised.cause in ("same_function", "same_definition")
    real = (proven or answer.answer == "accepted") if answer.real is None else answer.real
    basis: Literal["git", "member"] = "git" if proven and answer.real is None else "member"
    return e.OutcomeRecorded(
        answer.intervention, raised.episode, answer.member, answer.answer, raised.subject, raised.conflict, real, basis
    )


def _teaches_owner(outcome: e.OutcomeRecorded) -> bool:
    return outcome.answer == "accepted" and outcome.real


def _learn_owner(decision: Decision, raised: Raised, answer: Answered) -> None:
    """Accepting without a choice confirms the owner that is known, whoever was there first this time."""
    known = decision.pod.owners.get(raised.subject.file)
    same_card = known if known and known.intervention == answer.intervention else None
    owner = answer.owner or (known.owner if known else raised.first)
    action = answer.action or (same_card.action if same_card else raised.action)
    if same_card and (same_card.owner, same_card.action) == (owner, action):
        return
    if known:
        _end(decision, known, "overruled")
    evidence = answer.intervention, raised.episode, answer.member
    decision.emit(e.OwnerLearned(decision.next_id(), *evidence, raised.subject, owner, action))


def _take_back_owner(decision: Decision, outcome: e.OutcomeRecorded) -> None:
    known = decision.pod.owners.get(outcome.subject.file)
    if known and (known.intervention, known.member) == (outcome.intervention, outcome.member):
        _end(decision, known, "overruled")
        for other in filter(_teaches_owner, decision.pod.interventions[outcome.intervention].outcomes):
            decision.emit(replace(known, lesson=decision.next_id(), member=other.member))


def _end(
    decision: Decision, lesson: Learned, reason: Literal["forgotten", "expired", "overruled"], by: str | None = None
) -> None:
    kind: Literal["owner", "quiet"] = "owner" if isinstance(lesson, e.OwnerLearned) else "quiet"
    decision.emit(e.LessonEnded(lesson.lesson, kind, lesson.subject, reason, by))
