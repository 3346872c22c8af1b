"""What a pod learns from answers, and how it forgets.

Accepting a real collision teaches whose file it is and what worked. Dismissing one quiets its like, for those people,
for a while, and never when git will conflict. A lesson stands only as long as the answer behind it does. A conflict
that git really stopped on teaches as an accepted one does, but replaces no owner that a member chose.
"""

from datetime import datetime

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.lessons import LessonKind
from schemas.signals import ForgetAsked
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Pod, Raised

Learned = e.OwnerLearned | e.QuietLearned


def forget(decision: Decision, asked: ForgetAsked) -> None:
    """Forgetting what is not known changes nothing, so asking twice is harmless."""
    lessons: list[Learned] = [*decision.pod.owners.values(), *(quiet.learned for quiet in decision.pod.quiets.values())]
    choice = None if asked.only else next((one.choice for one in lessons if one.lesson == asked.lesson), None)
    forgotten = [one for one in lessons if one.lesson == asked.lesson or (choice and one.choice == choice)]
    for lesson in forgotten:
        _end(decision, lesson, "forgotten", asked.member)
    _undo_dismissals(decision, {one.subject.signature for one in forgotten if isinstance(one, e.QuietLearned)})


def forget_owner(decision: Decision, member: str) -> None:
    for lesson in [lesson for lesson in decision.pod.owners.values() if lesson.owner == member]:
        decision.emit(e.LessonEnded(lesson.lesson, "owner", lesson.subject, "forgotten", owner_left=True))


def _undo_dismissals(decision: Decision, signatures: set[str]) -> None:
    """A collision that has got milder than its card would not be told of now, and is left to settle."""
    for episode in list(decision.pod.episodes.values()) if signatures else ():
        raised = decision.pod.interventions.get(intervention := episode.intervention or "")
        if not raised or raised.subject.signature not in signatures or (episode.eased_at and not episode.gone):
            continue
        if any(outcome.answer == "dismissed" for outcome in raised.outcomes):
            decision.emit(e.InterventionEnded(intervention, "superseded"))
            decision.emit(e.EpisodeRearmed(episode.id))


def expired(pod: Pod, now: datetime) -> list[e.QuietLearned]:
    return [quiet.learned for quiet in pod.quiets.values() if quiet.until <= now]


def end_expired(decision: Decision) -> None:
    for lesson in expired(decision.pod, decision.at):
        _end(decision, lesson, "expired")


def learn_owner(decision: Decision, raised: Raised, outcome: e.OutcomeRecorded, choice: str | None = None) -> None:
    """Accepting without a choice confirms what is known, whoever was there first this time."""
    known = decision.pod.owners.get(raised.subject.file)
    candidates = outcome.owner, known.owner if known else raised.first, outcome.member
    owner = next((name for name in candidates if name and name in decision.pod.members), None)
    if owner is None:
        return
    action = outcome.action or (known.action if known else raised.action)
    if known:
        same_card = known.intervention == outcome.intervention
        is_widened = choice and known.member == outcome.member and known.choice != choice
        if same_card and (known.owner, known.action) == (owner, action) and not is_widened:
            return
        _end(decision, known, "overruled" if same_card else "replaced")
    evidence = outcome.intervention, outcome.episode, outcome.member
    decision.emit(e.OwnerLearned(decision.next_id(), *evidence, raised.subject, owner, action, choice))


def learn_from_git(decision: Decision, ended: e.CardEnded, first: str, member: str) -> None:
    """`first` went first, and `member`'s work met the conflict."""
    subject = ended.subject
    if quiet := decision.pod.quiets.get(subject.signature):
        _end(decision, quiet.learned, "overruled")
    if subject.file not in decision.pod.owners:
        evidence = ended.intervention, ended.episode, member
        decision.emit(e.OwnerLearned(decision.next_id(), *evidence, subject, first, "ping_teammate", by_git=True))


def take_back_owner(decision: Decision, raised: Raised, outcome: e.OutcomeRecorded) -> None:
    """Back to what was known before this card, and then to what the other member's answer to it teaches."""
    known = decision.pod.owners.get(raised.subject.file)
    if known and not known.by_git and (known.intervention, known.member) == (outcome.intervention, outcome.member):
        _end(decision, known, "overruled")
        older = decision.pod.replaced.get(raised.subject.file)
        if older and older.intervention != outcome.intervention and older.owner in decision.pod.members:
            decision.emit(replace(older, lesson=decision.next_id()))
        for other in raised.outcomes:
            if other.member != outcome.member and other.teaches_owner:
                learn_owner(decision, raised, other, known.choice)


def learn_quiet(decision: Decision, outcome: e.OutcomeRecorded, choice: str | None) -> None:
    """A dismissal gives way to its own member's next answer, or to anyone's showing that the warning was wanted."""
    quiet = decision.pod.quiets.get(outcome.subject.signature)
    dismissed = outcome.answer == "dismissed"
    if quiet:
        is_widened = choice and quiet.learned.member == outcome.member and quiet.learned.choice != choice
        if dismissed and quiet.learned.intervention == outcome.intervention and not is_widened:
            return
        if dismissed or outcome.teaches_owner or quiet.learned.member == outcome.member:
            _end(decision, quiet.learned, "overruled")
    if dismissed and (days := decision.pod.settings.quiet_days):
        evidence = outcome.intervention, outcome.episode, outcome.member
        decision.emit(e.QuietLearned(decision.next_id(), *evidence, outcome.subject, days, choice))


def _end(decision: Decision, lesson: Learned, reason: e.Ending, by: str | None = None) -> None:
    kind: LessonKind = "owner" if isinstance(lesson, e.OwnerLearned) else "quiet"
    decision.emit(e.LessonEnded(lesson.lesson, kind, lesson.subject, reason, by))
