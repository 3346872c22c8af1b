"""What each log record does to the record collections. Pure.

Mongo gives no transaction here, so after a crash some documents are ahead of others. That is harmless because a
document's next value depends only on its own last value and the record, and no document is ever deleted.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, assert_never

import orjson
from msgspec.structs import replace

from schemas import events as e
from schemas.codec import decode, encode
from schemas.domain.collisions import Collision
from schemas.domain.tasks import FINISHED
from schemas.domain.verdicts import pair_key
from schemas.domain.work import Checkout, FileChange, spans
from schemas.fields import MAX_SPANS, is_in_range
from schemas.http.neighbours import packed
from schemas.text import counted

Document = dict[str, Any]

RECORDS = (
    "pods",
    "engineer_states",
    "observations",
    "collisions",
    "interventions",
    "outcomes",
    "screens",
    "tasks",
    "mutes",
    "updates",
    "missed",
)

_WORDS = ("message", "why", "next_step", "action", "voice", "parts", "plan")
_FACTS = (
    "path",
    "engineers",
    "cause",
    "conflict",
    "symbols",
    "sides",
    "seen_before",
    "topic",
    "source",
    "driver",
    "unpushed",
)


class Change(NamedTuple):
    """`apply` takes the document, empty if new, and returns the fields to set, or None to leave it."""

    collection: str
    key: str
    apply: Callable[[Document], Document | None]


def as_document(value: object) -> Any:
    return orjson.loads(encode(value))


def without_undone(event: e.WorkChanged) -> e.WorkChanged:
    """To a reader, a file that is as in the base again is not being worked on."""
    undone = [file.path for file in event.changed if file.status == "undone"]
    if not undone:
        return event
    changed = tuple(file for file in event.changed if file.status != "undone")
    return replace(event, changed=changed, cleared=(*event.cleared, *undone))


def changes(record: e.Record) -> Iterator[Change]:
    at = record.time
    yield reached(record)
    for event in record.events:
        yield from _changes(event, at)
    for raised in record.interventions():
        fields = as_document(raised) | {"at": at, "status": "open", "ended_at": None, "answers": []}
        yield put("interventions", raised.id, **fields)
    sent = (event for event in record.events if isinstance(event, e.UpdateSent))
    for event, update in zip(sent, record.updates(), strict=True):
        # Each takes the place of the last one about the same thing.
        key = _asked(event.intervention, event.by) if event.update == "asked" else f"{event.lead}/{event.about}"
        yield put("updates", key, **as_document(update) | {"at": at, "met": False})


def reached(record: e.Record) -> Change:
    return put("pods", "", updated_at=record.time, position=record.position)


def reported(event: e.WorkChanged, at: datetime) -> Change:
    return Change("engineer_states", event.workspace, lambda state: _reported(state, event, at))


def _changes(event: e.Event, at: datetime) -> Iterator[Change]:
    match event:
        case e.FileSaved():
            yield reported(event.in_outline(), at)
            yield saved([event], at, at)
        case e.WorkChanged():
            work = without_undone(event)
            yield reported(work, at)
            yield from (observed(work, file, at, at) for file in work.changed)
            yield from _cleared(work, at)
        case e.PodCreated():
            settings = as_document(event.settings)
            yield put("pods", "", created_at=at, replay=event.replay, settings=settings)
            yield Change("pods", "", lambda pod: {"members": pod.get("members", [])})
        case e.MemberAdded():
            yield Change("pods", "", lambda pod: {"members": sorted({*pod.get("members", ()), event.member})})
        case e.MemberRemoved():
            yield Change("pods", "", lambda pod: {"members": sorted({*pod.get("members", ())} - {event.member})})
        case e.SettingsChanged():
            yield put("pods", "", settings=as_document(event.settings))
        case e.MemberPaused():
            pause = {"member": event.member, "until": _after(at, event.seconds)}
            yield Change("pods", "", lambda pod: {"paused": [*_paused_but(pod, event.member), pause]})
        case e.MemberResumed():
            yield Change("pods", "", lambda pod: {"paused": _paused_but(pod, event.member)})
        case e.MuteSet():
            mute = {"id": event.mute, "member": event.member, "scope": as_document(event.scope)}
            yield put("mutes", event.mute, status="active", until=_after(at, event.seconds), updated_at=at, **mute)
        case e.MuteEnded():
            yield amend("mutes", event.mute, status=event.reason, updated_at=at)
        case e.WorkWithdrawn():
            gone: Document = {
                "status": event.reason,
                "changed_files": [],
                "file_count": 0,
                "parked": [],
                "updated_at": at,
            }
            yield amend("engineer_states", event.workspace, **gone)
            yield from _cleared(event, at)
        case e.ScreenChanged():
            fields = {"member": event.member, "origin": event.origin, "observation": as_document(event.observation)}
            yield put("screens", event.screen, status="shared", updated_at=at, **fields)
        case e.ScreenEnded():
            yield amend("screens", event.screen, status="ended", observation=None, updated_at=at)
        case e.TaskChanged():
            task = as_document(event.task) | {"open": event.task.status not in FINISHED, "updated_at": at}
            yield Change("tasks", event.task.id, lambda known: task | {"created_at": known.get("created_at", at)})
        case e.ResearchMatched() | e.TaskRequested() | e.RequestAnswered() | e.RequestRefused():
            pass
        case e.EpisodeOpened():
            fields = _collision(event.collision) | {"detected_at": at, "updated_at": at, "serious": False}
            yield put("collisions", event.episode, id=event.episode, **fields)
        case e.CollisionChanged() | e.CollisionLanded():
            fields = _collision(event.collision) | {"updated_at": at}
            yield Change("collisions", event.episode, lambda known: _replacing(known, fields))
        case e.PairJudged():
            yield Change("pods", "", lambda pod: {"judged": _judged(pod, event)})
        case e.CollisionCleared():
            yield amend(
                "collisions", event.episode, status="suspended" if event.suspended else "settling", updated_at=at
            )
        case e.EpisodeClosed():
            yield amend("collisions", event.episode, status="resolved", updated_at=at)
        case e.InterventionRevised() if event.collision:
            yield Change("interventions", event.intervention, lambda known: _replacing(known, _revised(event)))
        case e.InterventionRevised():
            yield amend("interventions", event.intervention, **_revised(event))
        case e.InterventionEnded():
            yield amend("interventions", event.intervention, status=event.reason, ended_at=at)
        case e.OutcomeRecorded():
            names = ("intervention", "episode", "member", "answer", "conflict", "real", "basis")
            fields = {name: getattr(event, name) for name in names} | {"path": event.subject.path}
            yield put("outcomes", f"{event.intervention}/{event.member}", recorded_at=at, **fields)
            yield Change("interventions", event.intervention, lambda raised: _answered(raised, event))
        case e.InterventionRaised() | e.InterventionQuieted():
            yield amend("collisions", event.episode, serious=True)
        case e.CardEnded():
            yield amend("interventions", event.intervention, ending=event.ending, warned_seconds=event.warned_seconds)
        case e.CardCarried():
            yield amend("interventions", event.intervention, ends_with=event.episode)
        case e.ConflictMissed():
            fields = {name: getattr(event, name) for name in ("repo", "path", "operation", "recorded")}
            yield Change("missed", event.stop, lambda known: None if known else fields | {"at": at})
        case e.DiffShown():
            yield amend("updates", _asked(event.intervention, event.member), met=True)
        case e.UpdateSent() if event.update == "shared":
            yield amend("updates", _asked(event.intervention, event.to), met=True)
        case e.UpdateSent() | e.DiffAsked() | e.PlanChanged() | e.SideMoved() | e.ConflictMet():
            pass
        case e.DeviceRevoked() | e.EditsLeft() | e.EpisodeRearmed():
            pass
        case e.OwnerLearned() | e.QuietLearned() | e.LessonEnded():
            pass
        case _:
            assert_never(event)


def put(collection: str, key: str, /, **fields: object) -> Change:
    return Change(collection, key, lambda _: fields)


def amend(collection: str, key: str, /, **fields: object) -> Change:
    return Change(collection, key, lambda document: fields if document else None)


def _asked(intervention: str, reader: str) -> str:
    return f"{intervention}/asked/{reader}"


def _after(at: datetime, seconds: float | None) -> datetime | None:
    return at + timedelta(milliseconds=round(seconds * 1000)) if seconds else None


def _as_stored(moment: datetime | None) -> datetime | None:
    if moment is None or not is_in_range(moment):
        return None
    return moment.astimezone(UTC).replace(microsecond=moment.microsecond // 1000 * 1000)


def _paused_but(pod: Document, member: str) -> list[Document]:
    return [pause for pause in pod.get("paused", ()) if pause["member"] != member]


def _collision(collision: Collision) -> Document:
    return {**as_document(collision), "engineers": list(collision.engineers), "status": "open"}


def _replacing(known: Document, fields: Document) -> Document | None:
    """`alike` is left out of a collision that is not, so an earlier one has to be cleared."""
    return (({"alike": None} if "alike" in known else {}) | fields) if known else None


def _judged(pod: Document, event: e.PairJudged) -> list[Document]:
    key = pair_key(*event.judged.lines)
    others = [one for one in pod.get("judged", ()) if pair_key(*one["lines"]) != key]
    return others if event.ended else [*others, as_document(event.judged)]


def _revised(event: e.InterventionRevised) -> Document:
    fields: Document = {"status": "shelved" if event.shelved else "open"}
    if event.card:
        fields |= {name: as_document(getattr(event.card, name)) for name in _WORDS}
    if event.collision:
        fields |= {name: as_document(getattr(event.collision, name)) for name in _FACTS}
        fields |= {"breakage": as_document(event.collision.breakage)} if event.collision.breakage else {}
        fields |= {"alike": as_document(event.collision.alike)} if event.collision.alike else {}
    return fields


def _answered(raised: Document, event: e.OutcomeRecorded) -> Document | None:
    if not raised:
        return None
    others = [answer for answer in raised["answers"] if answer["member"] != event.member]
    return {"answers": [*others, {"member": event.member, "answer": event.answer}]}


def _reported(state: Document, event: e.WorkChanged, at: datetime) -> Document | None:
    paths = {*state.get("changed_files", ()), *(file.path for file in event.changed)} - set(event.cleared)
    fields: Document = {"member": event.member, "workspace": event.workspace, "status": "active"}
    fields |= {"updated_at": at, "reported_at": at}
    if event.parked is not None:
        fields["parked"] = [
            {"how": one.how, "branch": one.checkout.branch, "file_count": len(one.changes.files)}
            for one in event.parked
        ]
    if checkout := event.checkout:
        fields |= {name: getattr(checkout, name) for name in ("branch", "head", "base", "target", "tip", "operation")}
        fields |= {"checkout": checkout.name, "notes": _notes(checkout), "omitted": checkout.omitted}
        fields |= {"root": checkout.root, "release": checkout.release}
        fields |= {"repo": checkout.repo.name, "repo_id": checkout.repo.marks[0], "marks": list(checkout.repo.marks)}
        # With any commit of its own among them, a file's last commit does not say whose its changes are.
        foreign = checkout.foreign if len(checkout.foreign) == len(checkout.commits) else ()
        fields |= {"fetched_at": _as_stored(checkout.fetched_at), "foreign": list(foreign)}
    elif not state:
        return None
    return fields | {"changed_files": sorted(paths), "file_count": len(paths)}


def _notes(checkout: Checkout) -> list[str]:
    """A report that is incomplete always has one, whichever program sent it."""
    omitted = [f"{counted(checkout.omitted, 'changed file')} did not fit in the report."] * bool(checkout.omitted)
    no_base = ["Where this work left the main branch is unknown, so its commits are not reported."]
    return list(checkout.notes) or omitted + no_base * (not checkout.base_known)


def observed(event: e.WorkChanged, file: FileChange, at: datetime, since: datetime) -> Change:
    """`since` counts only for a file that was not being worked on."""
    fields = {
        "source": "git",
        "member": event.member,
        "workspace": event.workspace,
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "lines": [*map(list, spans(file.hunks[:MAX_SPANS]))],
        "symbols": sorted(file.symbols),
        "commit": file.commit,
        "change": packed(file),
        "current": True,
        "updated_at": at,
    }
    key = f"{event.workspace}/{file.path}"
    return Change("observations", key, lambda seen: fields | {"since": seen["since"] if seen.get("current") else since})


def saved(saves: Sequence[e.WorkChanged | e.FileSaved], at: datetime, since: datetime) -> Change:
    """What a run of saves of one file does to its observation."""
    last = saves[-1] if isinstance(saves[-1], e.WorkChanged) else saves[-1].in_outline()

    def apply(seen: Document) -> Document | None:
        file = None
        for save in saves:
            if isinstance(save, e.WorkChanged):
                (file,) = save.changed
            elif before := file or save.whole or (seen.get("change") and decode(seen["change"], FileChange)):
                file = save.applied_to(before)
        return observed(last, file, at, since).apply(seen) if file else None

    return Change("observations", f"{last.workspace}/{last.changed[0].path}", apply)


def _cleared(event: e.WorkChanged | e.WorkWithdrawn, at: datetime) -> Iterator[Change]:
    for path in event.cleared:
        yield amend("observations", f"{event.workspace}/{path}", current=False, updated_at=at)
