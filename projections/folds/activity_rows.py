"""The row that each event gives the activity stream, if any. Pure."""

from typing import NamedTuple

from projections.folds.memory import lesson_in_words
from projections.folds.records import without_undone
from projections.folds.wording import explained, subject_name
from schemas import events as e
from schemas.domain.collisions import ACTION_WORDS, side_names
from schemas.domain.kinds import KINDS, SEEN_ON_SCREENS
from schemas.domain.lessons import Subject
from schemas.domain.tasks import TaskStatus
from schemas.domain.updates import ENDING_WORDS, CardEnding
from schemas.http.graph import ActivityKind
from schemas.text import listed

_TASK_STEPS: dict[TaskStatus, str] = {
    "planned": "planned a task",
    "requires_verdict": "was asked for a verdict",
    "duplicate": "found a task to be a duplicate",
    "started": "started a task",
    "done": "finished a task",
    "cancelled": "cancelled a task",
}
_ENDINGS: dict[CardEnding, str] = {
    "avoided": "The collision was avoided in",
    "resolved_in_merge": "The collision reached a merge in",
    "abandoned": "Work was dropped that collided in",
}


class Row(NamedTuple):
    kind: ActivityKind
    badge: str
    label: str
    detail: str
    nodeId: str


def row_for(event: e.Event) -> Row | None:
    if isinstance(event, e.FileSaved):
        return _editing(event.member, event.status, [event.file.path])
    if isinstance(event, e.WorkChanged) and (files := without_undone(event).changed):
        return _editing(event.member, files[0].status, [file.path for file in files])
    if isinstance(event, e.ScreenChanged) and (seen := event.observation).topic:
        detail = f"On {seen.source}." if seen.source else "In a web search."
        return Row(
            "editing", "research", f"{event.member} is researching {seen.topic}", detail, f"engineer:{event.member}"
        )
    if isinstance(event, e.TaskChanged):
        task = event.task
        return Row(
            "editing", "task", f"{task.member} {_TASK_STEPS[task.status]}", task.text.title, f"feature:task:{task.id}"
        )
    if isinstance(event, e.ConflictMissed):
        label = f"No card foretold a conflict in {_name(event.path)}"
        return Row("outcome", "missed", label, f"Git stopped on {event.path} in a {event.operation}.", "")
    if isinstance(event, e.InterventionRevised) or (isinstance(event, e.CollisionChanged) and event.minor):
        return None
    subject = subject_of(event)
    # That the main branch moved under someone is told to them alone.
    if subject is None or KINDS[subject.kind].is_private:
        return None
    path = subject_name(subject)
    collision = f"collision:{subject.signature}"
    card = f"intervention:{subject.signature}"
    match event:
        case e.CollisionChanged() if subject.kind in SEEN_ON_SCREENS:
            # Someone looked away and back, or turned a page.
            return None
        case e.EpisodeOpened(follows=False) | e.CollisionChanged():
            badge = "overlap" if event.collision.severity == "info" else "collision"
            detail = explained(event.collision.cause, event.collision.held, event.collision.landed)
            is_one_member = KINDS[subject.kind].pairs_checkouts and len(subject.engineers) == 1
            who = listed(side_names(event.collision.sides) if is_one_member else subject.engineers)
            return Row("collision", badge, f"{who} overlap in {path}", detail, collision)
        case e.CollisionLanded():
            step = "rebase" if event.collision.unpushed else "fetch and rebase"
            detail = f"{event.collision.sides[-1].member} has to {step}, and was told of the conflict before."
            return Row("collision", "collision", f"One side of {path} is on main now", detail, collision)
        case e.InterventionRaised() if event.card.to != ():
            return Row(
                "warns",
                "warned",
                f"Podmate told {listed(event.card.to or subject.engineers)}",
                event.card.message,
                card,
            )
        case e.InterventionQuieted():
            detail = f"{event.dismissed_by} dismissed this warning before, and git will not conflict."
            return Row("outcome", "quiet", f"Podmate stayed quiet about {path}", detail, collision)
        case e.OutcomeRecorded():
            witness = "git" if event.basis == "git" else event.member
            detail = f"The collision was {'real' if event.real else 'not real'}, says {witness}."
            return Row("outcome", event.answer, f"{event.member} {event.answer} the card for {path}", detail, card)
        case e.CardEnded() if event.ending:
            return Row("outcome", "resolved", f"{_ENDINGS[event.ending]} {path}", ENDING_WORDS[event.ending], collision)
        case e.OwnerLearned():
            return Row(
                "learned_from",
                "learned",
                f"Learned that {event.owner} owns {path}",
                f"What works: {ACTION_WORDS[event.action]}.",
                card,
            )
        case e.QuietLearned():
            return Row("outcome", "learned", f"Learned to stay quiet about {path}", lesson_in_words(event), card)
        case e.LessonEnded(owner_left=True):
            return Row("outcome", "forgot", f"Forgot a lesson about {path}", "Its owner has left the pod.", collision)
        case e.LessonEnded() if event.reason in ("forgotten", "expired"):
            detail = f"{event.member} asked for that." if event.member else "Its time was up."
            return Row("outcome", "forgot", f"Forgot a lesson about {path}", detail, collision)
    return None


def _editing(member: str, status: str, paths: list[str]) -> Row:
    detail = f"{status.title()} {paths[0] if len(paths) == 1 else listed(paths, 2)}."
    return Row("editing", "editing", f"{member} is editing {_name(paths[0])}", detail, f"engineer:{member}")


def subject_of(event: e.Event) -> Subject | None:
    collision = getattr(event, "collision", None)
    return Subject.of(collision) if collision else getattr(event, "subject", None)


def _name(path: str) -> str:
    return path.rpartition("/")[2]
