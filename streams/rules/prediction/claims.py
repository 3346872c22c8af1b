"""Tells at a glance that two sets of changes cannot meet in any of the ways that `foresight` knows.

A workspace claims every name that its files have had, and every folder above those. Changes can meet it only at a name
that it claims too, or where one's name is the other's folder.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from schemas.domain.work import Changes, FileChange, Parked, Work, as_spelled_anywhere, parents


def claims_of(work: Work) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_claimed, names_in(work))))


def claims_beyond_edits(work: Work) -> frozenset[str]:
    """Of all but the files that it has only edited in place."""
    names = []
    lines: tuple[Work | Parked, ...] = (work, *work.parked)
    for line in lines:
        names += names_of(file for file in line.changes.files if not is_an_edit(file))
        names += (*_names(line.carried.changes), *chain.from_iterable(line.changes.moved_dirs))
    return frozenset(chain.from_iterable(map(_claimed, names)))


def is_an_edit(file: FileChange) -> bool:
    if file.status != "modified" or file.old_path or file.main_path:
        return False
    return all(since.path == file.path and since.digest for since in (*file.since, *file.merged)) and bool(file.digest)


def contested_by(names: Iterable[str]) -> frozenset[str]:
    """The claims that changes under these names can meet."""
    return frozenset(chain.from_iterable(map(contested_at, names)))


def names_in(work: Work) -> list[str]:
    lines: tuple[Work | Parked, ...] = (work, *work.parked)
    return [name for line in lines for changes in (line.changes, line.carried.changes) for name in _names(changes)]


def names_of(files: Iterable[FileChange]) -> list[str]:
    names = []
    for file in files:
        names.append(file.path)
        if file.old_path or file.main_path or file.since:
            names += filter(None, (file.old_path, file.main_path, *(since.path for since in file.since)))
    return names


def _names(changes: Changes) -> list[str]:
    return [*names_of(changes.files), *(old for old, _ in changes.moved_dirs)]


@lru_cache(2**15)
def _claimed(name: str) -> tuple[str, ...]:
    return as_spelled_anywhere(name), *(f"{as_spelled_anywhere(folder)}/" for folder in parents(name))


@lru_cache(2**15)
def contested_at(name: str) -> tuple[str, ...]:
    return f"{as_spelled_anywhere(name)}/", *map(as_spelled_anywhere, (name, *parents(name)))
