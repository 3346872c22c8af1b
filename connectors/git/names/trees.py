"""A repository's files at one moment, read only as far as they are asked for."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from connectors.git.languages.table import language_name
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import Version
from connectors.git.sized_cache import Recent
from schemas.domain.work import parents

if TYPE_CHECKING:
    from connectors.git.languages.interface import Outline

KEPT_ENTRIES = 20_000
KEPT_BYTES = 2**20

Entries = dict[str, tuple[str, str]]
"""The mode and id of each name in a folder. A folder's own name ends in a slash."""


class Store:
    """Remembers git's trees and the latest texts. Nothing is read of a path that it `hides`."""

    def __init__(self, contents: Contents, hides: Callable[[str], bool]) -> None:
        self.contents = contents
        self.hides = hides
        self._entry = re.compile(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % hashlib.new(contents.object_format).digest_size)
        self._folders = Recent[tuple[str, str], Entries](KEPT_ENTRIES)
        self._texts = Recent[str, bytes](KEPT_BYTES)
        self._mentions = Recent[tuple[str, str, str], list[str]](KEPT_ENTRIES)

    def entries(self, commit: str, folder: str) -> Entries:
        if (found := self._folders.get((commit, folder))) is None:
            above, _, name = folder.rpartition("/")
            tree = self.entries(commit, above).get(f"{name}/") if folder else ("", f"{commit}^{{tree}}")
            data = self.contents.get(Version(folder, *tree)).data if tree else None
            found = {
                os.fsdecode(name) + "/" * (mode == b"40000"): (mode.decode(), blob.hex())
                for mode, name, blob in self._entry.findall(data or b"")
            }
            self._folders.add((commit, folder), found, 1 + len(found))
        return found

    def text(self, version: Version | None) -> bytes | None:
        if version is None or not version.mode.startswith("100") or self.hides(version.path):
            return None
        if (data := self._texts.get(version.blob)) is None:
            content = self.contents.get(version)
            # Git takes for binary the UTF-16 that `pip freeze >` writes in PowerShell.
            is_text = not content.binary or version.path.endswith(".txt")
            if (data := content.data) is None or not is_text or not self.contents.is_verified(version):
                return None
            self._texts.add(version.blob, data, 100 + len(data))
        return data

    def mentioning(self, commit: str, folder: str, language: str, word: str) -> list[str]:
        if (found := self._mentions.get((commit, folder, f"{language} {word}"))) is None:
            versions = (Version(_joined(folder, name), *entry) for name, entry in self.entries(commit, folder).items())
            found = [one.path for one in versions if language_name(one.path) == language and self.may_have(one, word)]
            self._mentions.add((commit, folder, f"{language} {word}"), found, 1 + len(found))
        return found

    def may_have(self, version: Version, word: str) -> bool:
        data = self.text(version)
        return data is None or word.encode() in data


class Tree:
    """A commit's files, with some `changed`, of which None is gone.

    `seen` collects the files and folders that were read, and `unparsed` the changed files that turned out not to parse.
    """

    def __init__(self, store: Store, commit: str, changed: Mapping[str, Version | None]) -> None:
        self.store = store
        self.commit = commit
        self.changed = changed
        self.seen = set[str]()
        self.unparsed = set[str]()

    def version(self, path: str) -> Version | None:
        return self.changed[path] if path in self.changed else self.stored(path)

    def stored(self, path: str) -> Version | None:
        folder, _, name = path.rpartition("/")
        entry = self.store.entries(self.commit, folder).get(name)
        return Version(path, *entry) if entry else None

    def has(self, path: str) -> bool:
        return self.version(path) is not None

    def listing(self, folder: str) -> Collection[str]:
        stored = self.store.entries(self.commit, folder)
        if folder not in self._changed_in:
            return stored.keys()
        names = {*stored, *self._changed_in[folder]}
        paths = ((name, _joined(folder, name)) for name in sorted(names))
        return [name for name, path in paths if (self.listing(path[:-1]) if name[-1] == "/" else self.has(path))]

    def text(self, path: str) -> bytes | None:
        self.seen.add(path)
        return self.store.text(self.version(path))

    def outline(self, path: str) -> "Outline | None":
        from connectors.git.names.sources import outline_of

        self.seen.add(path)
        version = self.version(path)
        if not (version and language_name(path)) or self.store.hides(path):
            return None
        found = outline_of(path, version.blob, lambda: self.store.text(version))
        if found is None and path in self.changed:
            self.unparsed.add(path)
        return found

    def mentioning(self, folder: str, language: str, word: str) -> list[str]:
        """The folder's files in this language that may hold the word."""
        self.seen.add(f"{folder}/")
        stored = [
            path for path in self.store.mentioning(self.commit, folder, language, word) if path not in self.changed
        ]
        changed = (self.changed.get(_joined(folder, name)) for name in sorted(self._changed_in.get(folder, ())))
        own = (one for one in changed if one and language_name(one.path) == language)
        return stored + [one.path for one in own if self.store.may_have(one, word)]

    @cached_property
    def _changed_in(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for path in self.changed:
            for inner in (path, *(f"{folder}/" for folder in parents(path))):
                folder = inner[:-1].rpartition("/")[0]
                found.setdefault(folder, set()).add(inner[len(folder) :].removeprefix("/"))
        return found


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
