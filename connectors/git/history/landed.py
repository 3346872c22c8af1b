"""Recognises work that reached the main branch under other commit ids: squashed, rebased or cherry-picked.

A version of a file has landed if, at some commit since the base, the main branch held all of its edits. It stays
finished whatever the main branch did next, and only what was changed after it is still work. But if work goes on
where the main branch took those edits back, git would merge them in again, so all of it counts.
"""

from collections.abc import Iterable

from connectors.git.diff.describe import BATCH_BYTES
from connectors.git.diff.hunks import digests
from connectors.git.diff.jobs import MAX_MEASURED_VERSIONS, Job
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing import raw_diff, scratch_diff
from connectors.git.plumbing.command import pathspec
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import Entry, Version

MAX_MAIN_VERSIONS = 100


class Landed:
    def __init__(self, contents: Contents, keyed: Keyed, base: str, tip: str) -> None:
        self.contents = contents
        self.keyed = keyed
        self.base = base
        self.tip = tip
        self._versions: dict[str, list[Version | None]] = {}
        self._edits: dict[tuple[str, str], frozenset[tuple[int, int, str]] | None] = {}

    def remainder(self, jobs: list[Job], renamed: dict[str, str]) -> dict[str, Job | None]:
        """For each file of which a version has landed: the work since then, or None if there is none.

        `renamed` holds the main branch's new names for files.
        """
        self._look_up(set(renamed.values()).union(*(job.entry.paths for job in jobs)) - self._versions.keys())
        theirs = {job: self._on_main(job.entry, renamed.get(job.entry.path)) for job in jobs}
        self._measure(
            (job.entry.old, version)
            for job in jobs
            for version in (*self._mine(job), *theirs[job])
            if job.entry.old and version and theirs[job]
        )
        rest: dict[str, Job | None] = {}
        for job in jobs:
            for place, version in enumerate(self._mine(job)):
                if any(self._holds(job.entry.old, held, version) for held in theirs[job]):
                    left = Entry(version, job.entry.new)
                    if left.unchanged:
                        rest[job.entry.path] = None
                    elif not self._taken_back(job.entry.old, theirs[job][-1], version):
                        rest[job.entry.path] = Job(left, job.past[: max(place - 1, 0)])
                    break
        return rest

    def _on_main(self, entry: Entry, new_name: str | None) -> list[Version | None]:
        """A file that was renamed was never deleted, and its later versions count as if it had kept its name."""
        path = entry.path
        if entry.old and entry.old.path != path and None not in self._versions[entry.old.path]:
            # The main branch never gave up the old name, so what it has at the new one is another file.
            return []
        if new_name is None:
            return self._versions[path]
        return [version._replace(path=path) for version in self._versions[path] + self._versions[new_name] if version]

    @staticmethod
    def _mine(job: Job) -> list[Version | None]:
        return [job.entry.new, *(past.version for past in job.past[:MAX_MEASURED_VERSIONS])]

    def _holds(self, base: Version | None, theirs: Version | None, mine: Version | None) -> bool:
        if mine is None or theirs is None:
            return mine is theirs
        if mine.path != theirs.path:
            return False
        if mine.blob == theirs.blob or base is None:
            return mine.blob == theirs.blob
        my_edits = self._edits[base.blob, mine.blob]
        their_edits = self._edits[base.blob, theirs.blob]
        if my_edits is None or their_edits is None:
            return False
        return my_edits <= their_edits and (bool(my_edits) or mine.path != base.path)

    def _taken_back(self, base: Version | None, latest: Version | None, landed: Version | None) -> bool:
        """Whether the main branch is as the base again somewhere that the landed version changed, or in its name."""
        if base and landed and not latest and base.path != landed.path:
            return bool(self._versions[base.path][-1])
        if base is None or landed is None or latest is None:
            return landed is not None and base is None and latest is None
        mine, theirs = (self._edits[base.blob, version.blob] or () for version in (landed, latest))
        return any(all(end < low or high < start for low, high, _ in theirs) for start, end, _ in mine)

    def _look_up(self, paths: set[str]) -> None:
        if not paths:
            return
        git = self.contents.git
        limit = pathspec(paths)
        self._versions |= {path: [] for path in paths}
        commits = git.lines("rev-list", "--reverse", "--first-parent", self.tip, "--not", self.base, *limit)
        for _, entry in raw_diff.commit_entries(git, commits, ["--diff-merges=first-parent", *limit]):
            if entry.path in paths and len(self._versions[entry.path]) < MAX_MAIN_VERSIONS:
                self._versions[entry.path].append(entry.new)

    def _measure(self, pairs: Iterable[tuple[Version, Version]]) -> None:
        new = {(old.blob, new.blob): (old, new) for old, new in pairs if (old.blob, new.blob) not in self._edits}
        texts = {}
        size = 0
        for left, (key, versions) in enumerate(new.items(), 1 - len(new)):
            before, after = (self.contents.get(version) for version in versions)
            self._edits[key] = None
            if before.data is not None and after.data is not None and not after.binary:
                texts[key] = before.data, after.data
                size += len(before.data) + len(after.data)
            if size > BATCH_BYTES or not left:
                for measured, edits in zip(texts, scratch_diff.edits([*texts.values()]), strict=True):
                    found = zip(edits, digests(*texts[measured], edits, self.keyed), strict=True)
                    self._edits[measured] = frozenset((edit.start, edit.end, digest) for edit, digest in found)
                texts = {}
                size = 0
