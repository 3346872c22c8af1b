"""Folds a long log faster, to the same documents. Pure.

Nearly all records are one save of one file, and most of what such a save writes is replaced by the next. A document
depends only on its own last value and the record. So its saves are put off until another kind of record changes it, or
someone wants to read it, and are then applied as one change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from projections.folds import activity, memory, records
from projections.folds.fold import Key, document_id
from projections.folds.records import Change
from schemas.domain.work import FileChange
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
        self._runs_of_file: dict[tuple[str, str, str], list[_Run]] = {}

    def take(self, offset: int, record: Record) -> bool:
        """False if it is not a plain save, and so is for the caller to fold."""
        if (event := plain_save(record)) is None:
            return False
        save = offset, record, event
        file = record.pod, event.workspace, path_of(event)
        for run in self._runs_of_file.get(file) or self._begin(*file):
            run.append(save)
        return True

    def owed(self, keys: Iterable[Key] | None = None) -> Iterator[tuple[Iterator[tuple[Key, Change]], str, int]]:
        """Hands over the saves of these documents, or of all: for each, its change, its pod and its new offset."""
        for key in self._runs if keys is None else keys:
            if run := self._runs.get(key):
                offset, record, _ = run[-1]
                yield _changes(key, run.copy()), record.pod, offset
                run.clear()
        if keys is None:
            self._runs.clear()
            self._runs_of_file.clear()

    def _begin(self, pod: str, workspace: str, path: str) -> list[_Run]:
        keys = [(collection, pod) for collection in ("pods", "team_model", "activity")]
        keys.append(("engineer_states", document_id(pod, workspace)))
        keys.append(("observations", document_id(pod, f"{workspace}/{path}")))
        runs = self._runs_of_file[pod, workspace, path] = [self._runs[key] for key in keys]
        return runs


def _changes(key: Key, run: _Run) -> Iterator[tuple[Key, Change]]:
    yield key, _AS_ONE[key[0]](run)


def path_of(save: Save) -> str:
    return save.file.path if isinstance(save, FileSaved) else save.changed[0].path


def _activity(run: _Run) -> Change:
    by_workspace = {save.workspace: number for number, (_, _, save) in enumerate(run, 1)}
    by_member = {run[number - 1][2].member: number for number in sorted(by_workspace.values())}
    return activity.saved([(number, run[number - 1][1]) for number in sorted(by_member.values())])


def _workspace(run: _Run) -> Change:
    _, record, last = run[-1]
    files = tuple(FileChange(path, "modified") for path in {path_of(save) for _, _, save in run})
    return records.reported(
        replace(last.in_outline() if isinstance(last, FileSaved) else last, changed=files), record.time
    )


def _file(run: _Run) -> Change:
    saves = [save for _, _, save in run]
    lasting = [save for save, following in pairwise(saves) if not _is_typed_over(save, following)]
    return records.saved([*lasting, saves[-1]], run[-1][1].time, since=run[0][1].time)


def _is_typed_over(save: Save, following: Save) -> bool:
    """Both give the same hunk other text, and move nothing."""
    return (
        isinstance(save, FileSaved)
        and isinstance(following, FileSaved)
        and (save.hunks, save.since, save.names, save.whole) == (None, None, None, None)
        and save.retyped is not None
        and following.retyped is not None
        and save.retyped.index == following.retyped.index
        and save.retyped.longer == following.retyped.longer == 0
    )


_AS_ONE: dict[str, Callable[[_Run], Change]] = {
    "pods": lambda run: records.reached(run[-1][1]),
    "team_model": lambda run: memory.saved(len(run)),
    "activity": _activity,
    "engineer_states": _workspace,
    "observations": _file,
}
