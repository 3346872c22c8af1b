"""What the branch's own commits did to each file. A teammate who has one of those commits would merge from there."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count

from connectors.git.diff.jobs import Job, Past
from connectors.git.diff.renames import Renames
from connectors.git.history.merge_bases import SideBySide
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.chains import Chains, commits_between
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import SHORT, Entry, Version
from connectors.git.plumbing.sandbox import Sandbox
from schemas.fields import MAX_COMMITS


class OwnCommits:
    def __init__(
        self,
        contents: Contents,
        head: str | None,
        base: str | None,
        forks: Sequence[str],
        ignores: Callable[[str], bool],
        chains: Chains,
        sandbox: Callable[[], Sandbox],
    ) -> None:
        """`forks` are the merge bases that `base` stands for."""
        self.git = contents.git
        self.base = base or ""
        self._rounds: defaultdict[int, Renames] = defaultdict(lambda: Renames(contents))
        if not (head and base) or head == base:
            listed = {}
            changes = iter(list[tuple[str, Entry]]())
        elif line := chains.between(head, base):
            listed = line
            changes = chains.changes(line)
        else:
            listed = commits_between(self.git, [head], base, MAX_COMMITS)
            changes = raw_diff.commit_entries(self.git, [*listed], [])
        self.parents = {commit: one.parents for commit, one in listed.items()}
        self.committed_at = max((one.at for one in listed.values()), default=0)
        self._merges = {commit[:SHORT] for commit, parents in self.parents.items() if len(parents) > 1}
        self.has_merges = bool(self._merges)
        self.ids = tuple(commit[:SHORT] for commit in self.parents)
        self._side_by_side = SideBySide(contents, sandbox, self.parents, self.base) if self._merges else None
        self._on_base = {
            commit
            for commit in self.ids
            if not self._side_by_side or all(self._side_by_side.descends(commit, fork) for fork in forks)
        }
        self._by_path: defaultdict[str, dict[str, Past]] = defaultdict(dict)
        self._came_or_went: set[str] = set()
        self._started_as: dict[str, str | None] = {}
        for commit, entry in changes:
            self._by_path[entry.path][commit[:SHORT]] = Past(commit[:SHORT], entry.path, entry.new)
            self._started_as[entry.path] = entry.old and entry.old.blob
            if entry.changes_place and not ignores(entry.path):
                self._came_or_went.add(entry.path)
        # What these commits only merged in is not their change.
        self.paths = {path for path, past in self._by_path.items() if past.keys() - self._merges and not ignores(path)}
        self._in_base: dict[str, Version | None] = {}

    def jobs(self, changed: list[Entry]) -> list[Job]:
        """Each entry with the versions that its file went through, and then the files whose changes were undone."""
        listed = {path for entry in changed for path in entry.paths}
        undone = self._base_versions(self.paths - listed)
        reverted = [Entry(base, base) for base in undone.values() if base]
        gone = {last for path, base in undone.items() if not base and (last := self._last(path))}
        # The main branch may have renamed one of them, and a merge have brought that in.
        others = (
            self._came_or_went - self.paths - {path for entry in changed for path in entry.paths} if gone else set()
        )
        merged_in = [Entry(base, base) for base in self._base_versions(others).values() if base]
        earlier = self._follow(gone, [*changed, *reverted, *merged_in])
        reverted += [entry for entry in merged_in if earlier.get(entry.path)]
        removed = [Entry(last, None) for last in sorted(gone.difference(*earlier.values()))]
        return [
            Job(entry, self._past(entry, earlier[entry.path]), is_undone)
            for is_undone, some in ((False, changed), (True, reverted + removed))
            for entry in some
        ]

    def forget_renames(self) -> None:
        self._rounds.clear()

    def paths_of(self, commit: str) -> set[str]:
        return {path for path, past in self._by_path.items() if commit in past}

    def with_merges(self, jobs: list[Job]) -> list[Job]:
        return self._side_by_side.with_merges(jobs) if self._side_by_side else jobs

    def _follow(self, gone: set[Version], present: list[Entry]) -> defaultdict[str, list[Version]]:
        """A file that these commits both made and removed may live on: each present path's earlier selves."""
        earlier: defaultdict[str, list[Version]] = defaultdict(list)
        arrived = [
            Entry(None, entry.new)
            for entry in present
            if entry.new and (entry.changes_place or entry.path in self._came_or_went)
        ]
        # Renames are one to one, and a file may have had several names.
        for renames in map(self._rounds.__getitem__, count()):
            paired = renames.pair([*(Entry(last, None) for last in gone), *arrived])
            arrived = [Entry(None, new) for old, new in paired if old and new]
            gone = {old for old, new in paired if old and not new}
            for old, new in paired:
                if old and new:
                    earlier[new.path].append(old)
            if not (gone and arrived):
                break
        return earlier

    def _past(self, entry: Entry, earlier: list[Version]) -> tuple[Past, ...]:
        """Newest first, under any of the file's names."""
        names = sorted(entry.paths | {version.path for version in earlier})
        found = [past for name in names for past in self._by_path.get(name, {}).values()]
        if len(names) > 1:
            kept = {past.commit: past for past in found if past.version}
            found = [kept[commit] for commit in self.ids if commit in kept]
        if entry.old and found and self._started_as[found[-1].path] != entry.old.blob:
            return tuple(past._replace(behind=past.commit not in self._on_base) for past in found)
        return tuple(found)

    def _last(self, path: str) -> Version | None:
        return next((past.version for past in self._by_path[path].values() if past.version), None)

    def _base_versions(self, paths: set[str]) -> dict[str, Version | None]:
        if new := paths - self._in_base.keys():
            found = raw_diff.in_tree(self.git, self.base, new)
            self._in_base |= {path: found.get(path) for path in new}
        return {path: self._in_base[path] for path in sorted(paths)}
