"""What the pod has learned: a document for each lesson, and `team_model`, its running totals. Pure.

The totals are kept here so that no view ever has to count the pod's history.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from projections.folds.records import Change, Document, amend, as_document, put
from schemas import events as e
from schemas.domain.collisions import ACTION_WORDS
from schemas.domain.kinds import KINDS
from schemas.http.graph import Stage

OWNERS_KEPT = 200
TOTALS = ("saves", "collisions", "interventions", "quieted", "accepted", "dismissed", "owner", "quiet")

_STAGES: dict[type, Stage] = {
    e.EpisodeOpened: "predict",
    e.InterventionRaised: "predict",
    e.OutcomeRecorded: "outcome",
    e.OwnerLearned: "adapt",
    e.QuietLearned: "adapt",
    e.InterventionQuieted: "adapt",
}


def lesson_in_words(event: e.OwnerLearned | e.QuietLearned) -> str:
    path = event.subject.path
    if isinstance(event, e.OwnerLearned):
        why = f" Git conflicted there, and {event.owner} had gone first." * event.by_git
        return f"{event.owner} owns {path}.{why} Next time: {ACTION_WORDS[event.action]}."
    days = f"{event.days:g} day{'' if event.days == 1 else 's'}"
    traits = KINDS[event.subject.kind]
    about = traits.quiet_about.format(path)
    people = " and ".join(event.subject.engineers)
    return f"Stay quiet about {about} for {people} for {days}{traits.quiet_unless}."


def changes(record: e.Record) -> Iterator[Change]:
    yield Change("team_model", "", lambda model: _model(model, record.events, _counts(record)))
    for event in record.events:
        if isinstance(event, e.OwnerLearned | e.QuietLearned):
            yield put("lessons", event.lesson, **_lesson(event, record.time))
        elif isinstance(event, e.LessonEnded):
            yield amend("lessons", event.lesson, status=event.reason, updated_at=record.time)
        elif isinstance(event, e.InterventionQuieted):
            yield amend("collisions", event.episode, dismissed_by=event.dismissed_by, updated_at=record.time)


def _lesson(event: e.OwnerLearned | e.QuietLearned, at: datetime) -> Document:
    fields = {name: as_document(getattr(event, name)) for name in ("subject", "intervention", "episode", "member")}
    fields |= {"id": event.lesson, "summary": lesson_in_words(event), "status": "active", "choice": event.choice}
    fields |= {"learned_at": at, "updated_at": at}
    if isinstance(event, e.OwnerLearned):
        return (
            fields
            | {"kind": "owner", "owner": event.owner, "action": event.action}
            | ({"by_git": True} if event.by_git else {})
        )
    return fields | {"kind": "quiet", "until": at + timedelta(milliseconds=round(event.days * 86_400_000))}


def saved(files: int) -> Change:
    """What that many saves do, and nothing else."""
    return Change("team_model", "", lambda model: _model(model, (), [("saves", files)]))


def _model(model: Document, events: Iterable[e.Event], counts: Iterable[tuple[str, int]]) -> Document:
    totals = dict.fromkeys(TOTALS, 0) | model.get("totals", {})
    for name, count in counts:
        totals[name] += count
    ownership = model.get("ownership", [])
    stage = model.get("stage")
    for event in events:
        if type(event) in _STAGES and _is_news(event):
            stage = _STAGES[type(event)]
        if isinstance(event, e.OwnerLearned):
            owned = {"repo": event.subject.repo, "path": event.subject.path, "owner": event.owner}
            ownership = [owned | {"action": event.action, "lesson": event.lesson}, *ownership[: OWNERS_KEPT - 1]]
        elif isinstance(event, e.LessonEnded):
            ownership = [owned for owned in ownership if owned["lesson"] != event.lesson]
    return {"totals": {name: max(totals[name], 0) for name in TOTALS}, "ownership": ownership, "stage": stage}


def _is_news(event: e.Event) -> bool:
    """Not what remains of a settled episode, and not a conflict with the main branch, which is one member's alone."""
    about = getattr(event, "collision", None) or getattr(event, "subject", None)
    return about is not None and not KINDS[about.kind].is_private and not getattr(event, "follows", False)


def _counts(record: e.Record) -> Iterator[tuple[str, int]]:
    """One answer is one record, with an outcome for each file on its card. So is a card that was held back."""
    outcome = None
    is_quieted = False
    for event in record.events:
        yield from _counted(event).items()
        is_quieted |= isinstance(event, e.InterventionQuieted)
        if outcome is None and isinstance(event, e.OutcomeRecorded):
            outcome = event
    yield "quieted", is_quieted
    if outcome:
        yield outcome.answer, 1
        if before := outcome.after or outcome.replaces:
            yield before, -1


def _counted(event: e.Event) -> dict[str, int]:
    match event:
        case e.WorkChanged():
            return {"saves": len(event.changed)}
        case e.FileSaved():
            return {"saves": 1}
        case e.EpisodeOpened() if _is_news(event):
            return {"collisions": 1}
        case e.InterventionRaised() if event.card.to != ():
            return {"interventions": 1}
        case e.OwnerLearned():
            return {"owner": 1}
        case e.QuietLearned():
            return {"quiet": 1}
        case e.LessonEnded():
            return {event.kind: -1}
    return {}
