"""Some files of one piece of work, before and after, for someone to look at. What its reader ignores is never in it."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import Entry
from connectors.git.work.reader import Reader
from schemas.domain.work import REGULAR, Commits, Mode
from schemas.fields import Digest, FilePath

MAX_SHOWN_BYTES = 2**21 - 2**16
"""Of all the files together."""


class ShownFile(Struct, frozen=True):
    """`before` is None for a file that was added, and `after` for one that was deleted. With `left_out`, both are."""

    path: FilePath
    old_path: FilePath
    mode: Mode = REGULAR
    before: bytes | None = None
    after: bytes | None = None
    left_out: Literal["binary", "large", "unreadable"] | None = None


class Shown(Struct, frozen=True):
    """`commits` are the work's own, newest first, and `base` is where they start."""

    base: Digest
    commits: Commits
    files: tuple[ShownFile, ...]


def own_entries(reader: Reader) -> list[Entry]:
    return [job.entry for job in reader.outline()[0] if not job.entry.unchanged]


def main_entries(reader: Reader) -> list[Entry]:
    """What the main branch has changed since the work left it."""
    entries = reader.unmerged.upstream.entries.values()
    with reader.contents:
        return reader.renames.pair(entry for entry in entries if not any(map(reader.config.ignores, entry.paths)))


def commit_entries(reader: Reader, commit: str) -> list[Entry]:
    """What one commit on the main branch changed. Nothing, if this clone lacks it."""
    found = reader.git.commit(commit)
    listed = raw_diff.commit_entries(reader.git, [found] if found else [], ["--diff-merges=first-parent"])
    with reader.contents:
        return reader.renames.pair(entry for _, entry in listed if not reader.config.ignores(entry.path))


def under(entries: Iterable[Entry], paths: Collection[str]) -> list[Entry]:
    """Those that have or had one of these names."""
    return [entry for entry in entries if any(as_text(path) in paths for path in entry.paths)]


def shown(reader: Reader, entries: Iterable[Entry], room: int = MAX_SHOWN_BYTES) -> Shown:
    files = []
    with reader.contents:
        for entry in entries:
            files.append(file := _file(reader.contents, entry, room))
            room -= len(file.before or b"") + len(file.after or b"")
    return Shown(reader.checkout.base, reader.checkout.commits, tuple(files))


def _file(contents: Contents, entry: Entry, room: int) -> ShownFile:
    names = as_text(entry.path), as_text(entry.old.path if entry.old else entry.path)
    before, after = (version and contents.get(version) for version in entry)
    present = [content for content in (before, after) if content]
    if any(content.binary for content in present):
        return ShownFile(*names, left_out="binary")
    if any(content.large for content in present) or sum(len(content.data or b"") for content in present) > room:
        return ShownFile(*names, left_out="large")
    # A file that a filter would encrypt is plain text in the worktree.
    if any(content.data is None for content in present) or (entry.new and not contents.is_verified(entry.new)):
        return ShownFile(*names, left_out="unreadable")
    mode = entry.new.mode if entry.new else REGULAR
    return ShownFile(*names, mode, before.data if before else None, after.data if after else None)
