"""What a pod learns from answers, and how that changes what it says next.

Accepting a real collision teaches whose file it is and what worked. Dismissing one quiets its like, for those people,
for a while, and never when git will conflict. A lesson stands only as long as the answer behind it does.
"""

from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import Collision, Precedent
from schemas.lessons import LessonKind, Subject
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
    _take(decision, raised, answer)
    card = raised.cards.get(answer.member)
    for episode in list(pod.episodes.values()) if answer.whole and card else ():
        part = decision.pod.interventions.get(episode.intervention or "")
        if part and part.cards.get(answer.member) == card and episode.intervention != answer.intervention:
            # An owner or an action that was chosen is for the file that the card names.
            _take(decision, part, Answered(answer.member, episode.intervention or "", answer.answer, answer.real))


def _take(decision: Decision, raised: Raised, answer: Answered) -> None:
    earlier = next((outcome for outcome in raised.outcomes if outcome.member == answer.member), None)
    outcome = _outcome(raised, answer)
    if earlier is None or replace(earlier, replaces=None) != outcome:
        decision.emit(replace(outcome, replaces=earlier.answer if earlier else None))
    # An owner makes later warnings critical, so only two people's changes to the file are evidence enough.
    if raised.subject.kind == "file":
        (_learn_owner if outcome.teaches_owner else _take_back_owner)(decision, raised, outcome)
    # The main branch only ever speaks up for a conflict.
    if raised.subject.kind != "main":
        _learn_quiet(decision, outcome)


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
    certain = collision.conflict or collision.cause == "duplicate_task"
    quiet = None if certain or not pod.quiets else pod.quiets.get(Subject.of(collision).signature)
    return quiet.learned if quiet else None


def informed(pod: Pod, collision: Collision, episode: Episode | None) -> Collision:
    """The collision with what the pod knows of its file. A warning whose like was real before becomes critical."""
    if collision.kind != "file":
        return collision
    lesson = pod.owners.get(Subject.of(collision).file) if pod.owners else None
    raised = episode is not None and episode.collision.severity == "critical" and not episode.collision.conflict
    if episode and (raised if lesson is None else episode.id == lesson.episode):
        # An episode is not its own precedent, and forgetting one does not take back a card.
        known = episode.collision.seen_before
    elif lesson:
        known = Precedent(lesson.owner, lesson.action)
    else:
        return collision
    # Learning something is no reason to interrupt again those who know of the collision already.
    untold = episode is None or episode.told is None
    rises = known and collision.severity == "warn" and (raised or (untold and not quiet_for(pod, collision)))
    return replace(collision, seen_before=known, severity="critical" if rises else collision.severity)


def _outcome(raised: Raised, answer: Answered) -> e.OutcomeRecorded:
    """Git's evidence shows a conflict or a shared function to be real. For less than that, the answer has to."""
    proven = raised.conflict or raised.cause in ("same_function", "same_definition")
    real = (proven or answer.answer == "accepted") if answer.real is None else answer.real
    basis: Literal["git", "member"] = "git" if proven and answer.real is None else "member"
    evidence = answer.intervention, raised.episode, answer.member, answer.answer
    return e.OutcomeRecorded(*evidence, raised.subject, raised.conflict, real, basis, answer.owner, answer.action)


def _learn_owner(decision: Decision, raised: Raised, outcome: e.OutcomeRecorded) -> None:
    """Accepting without a choice confirms what is known, whoever was there first this time."""
    known = decision.pod.owners.get(raised.subject.file)
    owner = outcome.owner or (known.owner if known else raised.first)
    action = outcome.action or (known.action if known else raised.action)
    if known:
        same_card = known.intervention == outcome.intervention
        if same_card and (known.owner, known.action) == (owner, action):
            return
        _end(decision, known, "overruled" if same_card else "replaced")
    evidence = outcome.intervention, outcome.episode, outcome.member
    decision.emit(e.OwnerLearned(decision.next_id(), *evidence, raised.subject, owner, action))


def _take_back_owner(decision: Decision, raised: Raised, outcome: e.OutcomeRecorded) -> None:
    """Back to what was known before this card, and then to what the other member's answer to it teaches."""
    known = decision.pod.owners.get(raised.subject.file)
    if known and (known.intervention, known.member) == (outcome.intervention, outcome.member):
        _end(decision, known, "overruled")
        older = decision.pod.replaced.get(raised.subject.file)
        if older and older.intervention != outcome.intervention:
            decision.emit(replace(older, lesson=decision.next_id()))
        for other in raised.outcomes:
            if other.member != outcome.member and other.teaches_owner:
                _learn_owner(decision, raised, other)


def _learn_quiet(decision: Decision, outcome: e.OutcomeRecorded) -> None:
    """A dismissal gives way to its own member's next answer, or to anyone's showing that the warning was wanted."""
    quiet, dismissed = decision.pod.quiets.get(outcome.subject.signature), outcome.answer == "dismissed"
    if quiet:
        if dismissed and quiet.learned.intervention == outcome.intervention:
            return
        if dismissed or outcome.teaches_owner or quiet.learned.member == outcome.member:
            _end(decision, quiet.learned, "overruled")
    if dismissed and (days := decision.pod.settings.quiet_days):
        evidence = outcome.intervention, outcome.episode, outcome.member
        decision.emit(e.QuietLearned(decision.next_id(), *evidence, outcome.subject, days))


def _end(decision: Decision, lesson: Learned, reason: e.Ending, by: str | None = None) -> None:
    kind: LessonKind = "owner" if isinstance(lesson, e.OwnerLearned) else "quiet"
    decision.emit(e.LessonEnded(lesson.lesson, kind, lesson.subject, reason, by))
