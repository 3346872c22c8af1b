"""Folds a long log faster, to the same documents. Pure.

Nearly all records are one save of one file, and most of what such a save writes is replaced by the next. A document
depends only on its own last value and the record. So its saves are put off until another kind of record changes it, or
someone wants to read it, and are then applied as one change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from projections.folds import activity, memory, records
from projections.folds.fold import Key, document_id
from projections.folds.records import Change
from schemas.events import FileSaved, Record, WorkChanged

Save = WorkChanged | FileSaved
_Run = list[tuple[int, Record, Save]]


def plain_save(record: Record) -> Save | None:
    """The record's event, if all that it does to the documents is to change one file."""
    event = record.events[0] if len(record.events) == 1 else None
    if not isinstance(event, WorkChanged):
        return event if isinstance(event, FileSaved) else None
    if len(event.changed) != 1 or event.cleared or event.checkout or event.parked is not None:
        return None
    return None if event.changed[0].status == "undone" else event


class PutOff:
    """The saves that each document is still owed. They must be later than all that it has had."""

    def __init__(self) -> None:
        self._runs = defaultdict[Key, _Run](list)

    def take(self, offset: int, record: Record) -> bool:
        """False if it is not a plain save, and so is for the caller to fold."""
        if (event := plain_save(record)) is None:
            return False
        save = offset, record, event
        runs = self._runs
        pod = record.pod
        workspace = document_id(pod, event.workspace)
        runs["pods", pod].append(save)
        runs["team_model", pod].append(save)
        runs["activity", pod].append(save)
        runs["engineer_states", workspace].append(save)
        runs["observations", f"{pod}/{event.workspace}/{path_of(event)}"].append(save)
        return True

    def owed(self, keys: Iterable[Key] | None = None) -> Iterator[tuple[Iterator[tuple[Key, Change]], str, int]]:
        """Hands over the saves of these documents, or of all: for each, its change, its pod and its new offset."""
        for key in [*self._runs] if keys is None else keys:
            if run := self._runs.pop(key, None):
                offset, record, _ = run[-1]
                yield _changes(key, run), record.pod, offset


def _changes(key: Key, run: _Run) -> Iterator[tuple[Key, Change]]:
    yield key, _AS_ONE[key[0]](run)


def path_of(save: Save) -> str:
    return save.file.path if isinstance(save, FileSaved) else save.changed[0].path


def _activity(run: _Run) -> Change:
    numbers = {event.member: number for number, (_, _, event) in enumerate(run, 1)}
    return activity.saved([(number, run[number - 1][1]) for number in sorted(numbers.values())])


def _workspace(run: _Run) -> Change:
    latest = {path_of(save): save for _, _, save in run}.values()
    saves = [save.in_outline() if isinstance(save, FileSaved) else save for save in latest]
    return records.reported(replace(saves[-1], changed=tuple(save.changed[0] for save in saves)), run[-1][1].time)


def _file(run: _Run) -> Change:
    return records.saved([save for _, _, save in run], run[-1][1].time, since=run[0][1].time)


_AS_ONE: dict[str, Callable[[_Run], Change]] = {
    "pods": lambda run: records.reached(run[-1][1]),
    "team_model": lambda run: memory.saved(len(run)),
    "activity": _activity,
    "engineer_states": _workspace,
    "observations": _file,
}
