"""The activity stream: each pod's latest happenings, newest first, in one bounded document. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from projections.memory import lesson_in_words
from projections.records import Change, Document, without_undone
from projections.wording import explained, subject_name
from schemas import events as e
from schemas.collisions import ACTION_WORDS, SEEN_ON_SCREENS
from schemas.graph import ActivityKind
from schemas.lessons import Subject
from schemas.tasks import TaskStatus
from schemas.text import listed

KEPT = 50
EDITS_KEPT = 10
SHOWN = 10
EDITS_SHOWN = 3
ALIKE_PER_RECORD = 3

_TASK_STEPS: dict[TaskStatus, str] = {
    "planned": "planned a task",
    "requires_verdict": "was asked for a verdict",
    "duplicate": "found a task to be a duplicate",
    "started": "started a task",
    "done": "finished a task",
    "cancelled": "cancelled a task",
}


class _Row(NamedTuple):
    kind: ActivityKind
    badge: str
    label: str
    detail: str
    nodeId: str


def changes(record: e.Record) -> Iterator[Change]:
    if rows := [row._asdict() | {"at": record.time} for row in _few_of_each(filter(None, map(_row, record.events)))]:
        yield Change("activity", "", lambda stream: _prepended(stream, rows))


def _few_of_each(rows: Iterable[_Row]) -> Iterator[_Row]:
    """A formatter's hundred collisions would push everything else out."""
    seen = Counter[str]()
    for row in rows:
        seen[row.badge] += 1
        if seen[row.badge] <= ALIKE_PER_RECORD:
            yield row


def shown(entries: list[Document]) -> list[Document]:
    """The rows for a page. Edits get what room the rest leaves, and always a little."""
    others = sum(entry["kind"] != "editing" for entry in entries)
    return _with_edits(entries, max(EDITS_SHOWN, SHOWN - others))[:SHOWN]


def _with_edits(entries: list[Document], most: int) -> list[Document]:
    surplus = {entry["id"] for entry in [entry for entry in entries if entry["kind"] == "editing"][most:]}
    return [entry for entry in entries if entry["id"] not in surplus]


def _prepended(stream: Document, rows: list[Document]) -> Document:
    kept, count = stream.get("entries", []), stream.get("count", 0)
    for row in rows:
        last: Document = next((old for old in kept if old["nodeId"] == row["nodeId"]), {})
        if row["badge"] == last.get("badge") == "overlap":
            continue
        count += 1
        if row["kind"] == "editing":
            # Every save is an event. One row for each person keeps them from drowning the rest.
            kept = _with_edits([old for old in kept if old["nodeId"] != row["nodeId"]], EDITS_KEPT - 1)
        kept = [row | {"id": str(count)}, *kept[: KEPT - 1]]
    return {"entries": kept, "count": count}


def _row(event: e.Event) -> _Row | None:
    if isinstance(event, e.WorkChanged) and (files := without_undone(event).changed):
        detail = f"{files[0].status.title()} {listed([file.path for file in files], 2)}."
        return _Row(
            "editing",
            "editing",
            f"{event.member} is editing {_name(files[0].path)}",
            detail,
            f"engineer:{event.member}",
        )
    if isinstance(event, e.ScreenChanged) and (seen := event.observation).topic:
        detail = f"On {seen.source}." if seen.source else "In a web search."
        return _Row(
            "editing", "research", f"{event.member} is researching {seen.topic}", detail, f"engineer:{event.member}"
        )
    if isinstance(event, e.TaskChanged):
        task = event.task
        return _Row(
            "editing", "task", f"{task.member} {_TASK_STEPS[task.status]}", task.text.title, f"feature:task:{task.id}"
        )
    if isinstance(event, e.InterventionRevised) or (isinstance(event, e.CollisionChanged) and event.minor):
        return None
    subject = Subject.of(event.collision) if hasattr(event, "collision") else getattr(event, "subject", None)
    # That the main branch moved under someone is told to them alone.
    if subject is None or subject.kind == "main":
        return None
    who, path = listed(subject.engineers), subject_name(subject)
    collision, card = f"collision:{subject.signature}", f"intervention:{subject.signature}"
    match event:
        case e.CollisionChanged() if subject.kind in SEEN_ON_SCREENS:
            # Someone looked away and back, or turned a page.
            return None
        case e.EpisodeOpened(follows=False) | e.CollisionChanged():
            badge = "overlap" if event.collision.severity == "info" else "collision"
            detail = explained(event.collision.cause, event.collision.held, event.collision.landed)
            return _Row("collision", badge, f"{who} overlap in {path}", detail, collision)
        case e.CollisionLanded():
            detail = f"{event.collision.sides[-1].member} has to fetch and rebase, and was told of the conflict before."
            return _Row("collision", "collision", f"One side of {path} is on main now", detail, collision)
        case e.InterventionRaised() if event.card.to != ():
            return _Row(
                "warns",
                "warned",
                f"Podmate told {listed(event.card.to or subject.engineers)}",
                event.card.message,
                card,
            )
        case e.InterventionQuieted():
            detail = f"{event.dismissed_by} dismissed this warning before, and git will not conflict."
            return _Row("outcome", "quiet", f"Podmate stayed quiet about {path}", detail, collision)
        case e.OutcomeRecorded():
            witness = "git" if event.basis == "git" else event.member
            detail = f"The collision was {'real' if event.real else 'not real'}, says {witness}."
            return _Row("outcome", event.answer, f"{event.member} {event.answer} the card for {path}", detail, card)
        case e.OwnerLearned():
            return _Row(
                "learned_from",
                "learned",
                f"Learned that {event.owner} owns {path}",
                f"What works: {ACTION_WORDS[event.action]}.",
                card,
            )
        case e.QuietLearned():
            return _Row("outcome", "learned", f"Learned to stay quiet about {path}", lesson_in_words(event), card)
        case e.LessonEnded() if event.reason in ("forgotten", "expired"):
            detail = f"{event.member} asked for that." if event.member else "Its time was up."
            return _Row("outcome", "forgot", f"Forgot a lesson about {path}", detail, collision)
    return None


def _name(path: str) -> str:
    return path.rpartition("/")[2]
