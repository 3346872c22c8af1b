"""Pairs deleted files with added ones as git's merge will, and finds the directories that moved."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from msgspec.structs import replace

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.command import Git, pathspec
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.objects import MISSING
from connectors.git.plumbing.raw_diff import Entry, Version
from schemas.domain.work import FileChange, parents

MAX_COMPARED_BYTES = 32 * 2**20
"""On each side. Past it, only identical files are paired."""


class Renames:
    """Remembers its last answer, so that saving one file compares only that file again."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self._deleted: set[Version] = set()
        self._tried: set[Version] = set()
        self._sources: dict[Version, Version] = {}
        self._unread: set[Version] = set()

    def pair(self, entries: Iterable[Entry]) -> list[Entry]:
        entries = list(entries)
        deleted = {old for old, new in entries if old and not new}
        added = {new for old, new in entries if new and not old}
        if deleted != self._deleted:
            self._deleted = deleted
            self._tried = set()
            self._sources = {}
        self._sources = {new: old for new, old in self._sources.items() if new in added}
        self._sources |= self._match(deleted - set(self._sources.values()), added - self._tried)
        self._tried = added
        self._unread &= (deleted | added) - {*self._sources, *self._sources.values()}
        taken = set(self._sources.values())
        return [Entry(old or (new and self._sources.get(new)), new) for old, new in entries if new or old not in taken]

    def with_doubts(self, files: list[FileChange], some_unlisted: bool = False) -> list[FileChange]:
        """Where contents were missing, as in a partial clone, a file that seems deleted may have been renamed."""
        is_unsure = some_unlisted or self._unread
        return [replace(file, form="unknown") if is_unsure and file.status == "deleted" else file for file in files]

    def _match(self, deleted: set[Version], added: set[Version]) -> dict[Version, Version]:
        if not deleted or not added:
            return {}
        old, new = _named(deleted, "o"), _named(added, "n")
        self.contents.attributes(version.path for version in added if version.on_disk)
        found = scratch_diff.similar(dict(self._data(old)), dict(self._data(new)), self.contents.settings.rename_limit)
        return {new[after]: old[before] for before, after in found}

    def _data(self, named: dict[str, Version]) -> Iterator[tuple[str, bytes]]:
        """A blob's id stands in for content that cannot be compared."""
        room = MAX_COMPARED_BYTES
        for name, version in named.items():
            content = MISSING if room <= 0 else self.contents.get(version)
            if content is MISSING:
                self._unread.add(version)
            data = content.data if version.mode.startswith("100") else None
            if data != b"":  # A merge never pairs empty files.
                room -= len(data or b"")
                yield name, data or version.blob.encode()


def _named(versions: set[Version], side: str) -> dict[str, Version]:
    """Names that are safe on any file system, and keep what git looks at: the order, and which base names match."""
    return {
        f"{side}{number:07}/{blake2b(os.fsencode(version.path.rpartition('/')[2]), digest_size=8).hexdigest()}": version
        for number, version in enumerate(sorted(versions))
    }


def as_reported(moves: list[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple((as_text(old), as_text(new)) for old, new in moves)


def moved_directories(git: Git, base: str, entries: list[Entry]) -> list[tuple[str, str]]:
    """A directory has moved when none of it is left, and it went where most of its files did. The root is `.`."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for old, new in entries:
        if old and new and old.path != new.path:
            for source, target in zip(parents(old.path), [*parents(new.path), "."], strict=False):
                if source != target:
                    votes[source][target] += 1
                # `a/x/f` to `b/x/f` speaks for `a` too, but `a/x/f` to `b/y/f` does not.
                if source.rpartition("/")[2] != target.rpartition("/")[2]:
                    break
    left = {parent for _, new in entries if new for parent in parents(new.path)}
    if not votes.keys() - left:
        return []
    touched = {old.path for old, _ in entries if old}
    for path in git.fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", base, *pathspec(votes.keys() - left)):
        if path not in touched:
            left.update(parents(path))
    return [(source, votes[source].most_common(1)[0][0]) for source in sorted(votes.keys() - left)]
