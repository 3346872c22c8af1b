"""The activity stream: each pod's latest happenings, newest first, in one bounded document. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from projections.folds.activity_rows import Row, row_for, subject_of
from projections.folds.records import Change, Document
from projections.folds.wording import subject_name
from schemas import events as e
from schemas.domain.kinds import KINDS
from schemas.text import counted

KEPT = 50
EDITS_KEPT = 10
SHOWN = 10
EDITS_SHOWN = 3
ALIKE_PER_RECORD = 3


def changes(record: e.Record) -> Iterator[Change]:
    events = record.events
    found = _few_of_each(_merged(events)) if len(events) > 1 else filter(None, map(row_for, events))
    if rows := [*found]:
        yield Change("activity", "", lambda stream: _prepended(stream, rows, record.time))


def saved(latest: list[tuple[int, e.Record]]) -> Change:
    """What a run of saves does, given each member's last one and its number in the run, in order."""

    def apply(stream: Document) -> Document:
        count = stream.get("count", 0)
        edits = [
            _entry(row, record.time, count + number)
            for number, record in reversed(latest[-EDITS_KEPT:])
            if (row := row_for(record.events[0]))
        ]
        return {"entries": _under_edits(edits, stream.get("entries", [])), "count": count + latest[-1][0]}

    return Change("activity", "", apply)


def _entry(row: Row, at: datetime, number: int) -> Document:
    kind, badge, label, detail, node = row
    return {"kind": kind, "badge": badge, "label": label, "detail": detail, "nodeId": node, "at": at, "id": str(number)}


def _merged(events: Iterable[e.Event]) -> Iterator[Row]:
    """Rows that differ only in their file become one, as those of one answer to a card do."""
    groups: dict[object, tuple[Row, set[str]]] = {}
    for number, event in enumerate(events):
        if row := row_for(event):
            subject = subject_of(event)
            name = subject_name(subject) if subject and KINDS[subject.kind].is_shared_file else None
            key = (row.badge, row.label.removesuffix(name)) if name and row.label.endswith(name) else number
            groups.setdefault(key, (row, set()))[1].add(subject.file if subject else "")
    for row, files in groups.values():
        yield row._replace(label=f"{row.label} and {counted(len(files) - 1, 'more file')}") if len(files) > 1 else row


def _few_of_each(rows: Iterable[Row]) -> Iterator[Row]:
    """A formatter's hundred collisions would push everything else out."""
    seen = defaultdict[str, int](int)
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
    return [entry for entry in entries if entry["id"] not in surplus] if surplus else entries


def _prepended(stream: Document, rows: list[Row], at: datetime) -> Document:
    kept = stream.get("entries", [])
    count = stream.get("count", 0)
    for row in rows:
        if _repeats(row, kept):
            continue
        count += 1
        entry = _entry(row, at, count)
        kept = _under_edits([entry], kept) if row.kind == "editing" else [entry, *kept[: KEPT - 1]]
    return {"entries": kept, "count": count}


def _under_edits(edits: list[Document], kept: list[Document]) -> list[Document]:
    """Every save is an event. One row for each person keeps them from drowning the rest."""
    replaced = {edit["nodeId"] for edit in edits}
    return _with_edits([*edits, *[old for old in kept if old["nodeId"] not in replaced]], EDITS_KEPT)[:KEPT]


def _repeats(row: Row, kept: list[Document]) -> bool:
    """Each member who accepts a three-way conflict confirms one lesson, and a member may give one answer twice."""
    if row.kind == "editing":
        return False
    same_node = [old for old in kept if old["nodeId"] == row.nodeId]
    if row.badge == "overlap":
        return bool(same_node) and same_node[0]["badge"] == "overlap"
    if row.kind == "learned_from":
        earlier = [old for old in kept if old["badge"] in ("learned", "forgot")]
    elif row.badge in ("accepted", "dismissed"):
        earlier = [old for old in same_node if old["badge"] != "learned"]
    else:
        return False
    return bool(earlier) and (row.label, row.detail) == (earlier[0]["label"], earlier[0]["detail"])
