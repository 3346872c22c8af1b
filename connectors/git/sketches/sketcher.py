"""Sketches a set of changed files. On a save, only that file is read again."""

from collections.abc import Iterable, Mapping, Sequence

from connectors.git.diff.describe import BATCH_BYTES, Describer, is_generated
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.raw_diff import Entry
from connectors.git.plumbing.scratch_diff import Edit
from connectors.git.sketches.marks import marks_of
from schemas.domain.work import FileChange

MAX_FILES = 100
"""More than this is a sweep, and no one change."""

_Texts = tuple[bytes, bytes]


class Sketcher:
    def __init__(self, describer: Describer) -> None:
        self._contents = describer.contents
        self._keyed = describer.keyed
        self._config = describer.config
        self._known: dict[Entry, int] = {}

    def marks(self, entries: Sequence[Entry], described: Mapping[Entry, FileChange]) -> dict[Entry, int]:
        """Of those that leave any. One that is `described` needs no diff. The answers for any others are forgotten."""
        self._known = {entry: self._known[entry] for entry in entries if entry in self._known}
        self.read_together({self: entries}, described)
        return {entry: bits for entry, bits in self._known.items() if bits}

    @staticmethod
    def read_together(entries: "Mapping[Sketcher, Sequence[Entry]]", described: Mapping[Entry, FileChange]) -> None:
        """With one diff for all. Each sketcher then has the answers for its entries."""
        waiting: list[tuple[Sketcher, Entry, _Texts]] = []
        size = 0
        for sketcher, some in entries.items():
            new = [entry for entry in some if entry not in sketcher._known]
            sketcher._contents.attributes(entry.path for entry in new)
            for entry in new:
                if (texts := sketcher._texts(entry)) is None:
                    continue
                if entry in described and (hunks := described[entry].hunks):
                    edits = [Edit(one.start, one.end, one.new_start, one.new_end) for one in hunks]
                    sketcher._mark(entry, texts, edits)
                    continue
                waiting.append((sketcher, entry, texts))
                size += sum(map(len, texts))
                if size > BATCH_BYTES:
                    Sketcher._diff(waiting)
                    waiting = []
                    size = 0
        Sketcher._diff(waiting)

    def counted(self, entries: Iterable[Entry]) -> list[Entry]:
        """Without lock files, changelogs and their like. None at all, if the rest are too many."""
        found = []
        for entry in entries:
            if not (entry.unchanged or self._config.is_quiet(entry.path, False) or self._config.ignores(entry.path)):
                found.append(entry)
                if len(found) > MAX_FILES:
                    return []
        return found

    def _texts(self, entry: Entry) -> _Texts | None:
        """None if it is not text that someone wrote, or cannot be read just now."""
        contents = self._contents
        attributes = contents.attributes([entry.path])[entry.path]
        texts = []
        for version in entry:
            content = contents.get(version) if version else None
            if version and content and (content.binary or content.large or not contents.is_verified(version)):
                self._known[entry] = 0
                return None
            if content and content.data is None:
                return None
            texts.append((content and content.data) or b"")
        old, new = texts
        if attributes.get("filter") == "lfs" or self._config.is_quiet(entry.path, is_generated(attributes, new or old)):
            self._known[entry] = 0
            return None
        return old, new

    @staticmethod
    def _diff(waiting: "list[tuple[Sketcher, Entry, _Texts]]") -> None:
        if waiting:
            found = scratch_diff.edits([texts for *_, texts in waiting], waiting[0][0]._contents.settings.algorithm)
            for (sketcher, entry, texts), edits in zip(waiting, found, strict=True):
                sketcher._mark(entry, texts, edits)

    def _mark(self, entry: Entry, texts: _Texts, edits: list[Edit]) -> None:
        name = (entry.old.path if entry.old else entry.path).rpartition("/")[2]
        self._known[entry] = marks_of(name, *texts, edits, self._keyed)
