"""The activity stream: each pod's latest happenings, newest first, in one bounded document. Pure."""

from collections.abc import Iterator

from projections.records import Change, Document, without_undone
from schemas import events as e
from schemas.graph import ActivityKind

KEPT = 50

Entry = tuple[ActivityKind, str, str, str]
"""Kind, label, detail and the id of the node that it is about."""


def changes(record: e.Record) -> Iterator[Change]:
    at = record.time
    entries = [
        {"at": at, "kind": kind, "label": label, "detail": detail, "nodeId": node}
        for event in record.events
        for kind, label, detail, node in _entries(event)
    ]
    if entries:
        yield Change("activity", "", lambda stream: _prepended(stream, entries))


def _prepended(stream: Document, entries: list[Document]) -> Document:
    kept, count = stream.get("entries", []), stream.get("count", 0)
    for entry in entries:
        count += 1
        if entry["kind"] == "editing":
            # Every save is an event. One row for each person and file keeps them from drowning the rest.
            kept = [old for old in kept if old["label"] != entry["label"]]
        kept = [entry | {"id": str(count)}, *kept[: KEPT - 1]]
    return {"entries": kept, "count": count}


def _entries(event: e.Event) -> Iterator[Entry]:
    match event:
        case e.WorkChanged() if files := without_undone(event).changed:
            detail = f"and {len(files) - 1} more" if len(files) > 1 else files[0].status
            yield "editing", f"{event.member} is editing {files[0].path}", detail, f"engineer:{event.member}"
        case e.EpisodeOpened() | e.CollisionChanged():
            collision = event.collision
            who = " and ".join(collision.engineers) + (" and main" if collision.kind == "main" else "")
            detail = f"{collision.severity}: {collision.cause.replace('_', ' ')}"
            yield "collision", f"{who} overlap in {collision.path}", detail, f"collision:{event.episode}"
        case e.InterventionRaised():
            label = f"Told {' and '.join(event.collision.engineers)}"
            yield "warns", label, event.card.message, f"intervention:{event.intervention}"
        case e.OutcomeRecorded():
            label = f"{event.member} {event.answer} the warning"
            yield "outcome", label, event.path, f"intervention:{event.intervention}"
