"""Tells which of thousands of branches could meet a piece of work, without reading any of them in full.

A branch's outline is a set of marks for the paths that its own commits touch. One git process gives those of all new
branches, and an outline stays true for as long as the branch does not move.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from connectors.git.plumbing.command import Git
from connectors.git.plumbing.raw_diff import Entry
from schemas.domain.work import as_spelled_anywhere, parents


class Outline(NamedTuple):
    """`edited` are the paths that it changed and did not add. `lost` are those of them that its target lacks now."""

    marks: frozenset[str]
    paths: frozenset[str]
    edited: frozenset[str]
    lost: frozenset[str] = frozenset()


def sought_by(entries: Iterable[Entry]) -> set[str]:
    """The marks that these changes can meet."""
    found = set[str]()
    for old, new in entries:
        found.update(as_spelled_anywhere(version.path) for version in (old, new) if version)
        if new and not (old and old.path == new.path):
            # It may be in a folder that they moved, or be a file where they have a folder, or the other way round.
            found.add(f"{as_spelled_anywhere(new.path)}/")
            found.update(
                mark for folder in parents(new.path) for mark in (f"/from/{folder}", as_spelled_anywhere(folder))
            )
        if old and not (new and old.path == new.path):
            found.update(f"/into/{folder}" for folder in parents(old.path))
    return found


def marks_of(path: str, is_added: bool, is_deleted: bool) -> Iterator[str]:
    yield as_spelled_anywhere(path)
    for folder in parents(path) if is_added or is_deleted else ():
        yield from (f"/into/{folder}", f"{as_spelled_anywhere(folder)}/") if is_added else (f"/from/{folder}",)


def read_outlines(git: Git, tips: Collection[str], landed: Collection[str]) -> dict[str, Outline]:
    """Of the commits that lead to each tip, and to none of those that have `landed`."""
    stdin = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in landed)]).encode()
    commits = {
        commit: rest
        for commit, *rest in map(
            str.split, git.run("rev-list", "--parents", "--stdin", stdin=stdin).decode().splitlines()
        )
    }
    touched = _touched(git, commits)
    return {tip: _outline(tip, commits, touched) for tip in tips}


def _touched(git: Git, commits: Iterable[str]) -> dict[str, list[tuple[str, str]]]:
    """Each commit's statuses and paths. A merge counts only for what it made different from all its parents."""
    asked = ("diff-tree", "--stdin", "-r", "-c", "-z", "--name-status", "--no-renames")
    fields = iter(git.fields(*asked, stdin="".join(f"{commit}\n" for commit in commits).encode()))
    found: dict[str, list[tuple[str, str]]] = {}
    changes = list[tuple[str, str]]()
    for field in fields:
        if field.isupper():
            changes.append((field, next(fields)))
        else:
            changes = found[field] = []
    return found


def _outline(tip: str, commits: dict[str, list[str]], touched: dict[str, list[tuple[str, str]]]) -> Outline:
    seen = set[str]()
    waiting = [tip]
    while waiting:
        if (commit := waiting.pop()) in commits and commit not in seen:
            seen.add(commit)
            waiting += commits[commit]
    changes = {change for commit in seen for change in touched.get(commit, ())}
    marks = frozenset(mark for status, path in changes for mark in marks_of(path, "A" in status, "D" in status))
    added = {path for status, path in changes if "A" in status}
    paths = frozenset(path for _, path in changes)
    return Outline(marks, paths, paths - added)
