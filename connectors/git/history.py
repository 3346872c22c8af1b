"""What the branch's own commits did to each file. A teammate who has one of those commits would merge from there."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from connectors.git import entries
from connectors.git.command import pathspec
from connectors.git.contents import Contents
from connectors.git.describe import Job, Past
from connectors.git.entries import Entry, Version
from connectors.git.renames import Renames
from schemas.fields import MAX_COMMITS

SHORT = 12


class OwnCommits:
    def __init__(self, contents: Contents, head: str | None, base: str | None, ignores: Callable[[str], bool]) -> None:
        self.git, self.base, self.ignores = contents.git, base or "", ignores
        self._renames = Renames(contents)
        listed = []
        if head and base and head != base:
            most = f"--max-count={MAX_COMMITS}"
            listed = self.git.lines("rev-list", "--topo-order", "--parents", most, head, "--not", base)
        self._commits = [line.split()[0] for line in listed]
        self._merges = {line[:SHORT] for line in listed if len(line.split()) > 2}
        self.ids = tuple(commit[:SHORT] for commit in self._commits)

    def jobs(self, changed: list[Entry]) -> list[Job]:
        """Each entry with the versions that its file went through, and then the files whose changes were undone."""
        paths = {path for entry in changed for path in entry.paths}
        undone = {path: base for path, base in self._in_base.items() if path not in paths}
        # A file that these commits both made and removed may live on under another name.
        gone = [Entry(last, None) for path, base in undone.items() if not base and (last := self._last(path))]
        followed = self._renames.pair([*gone, *(entry for entry in changed if not entry.old)]) if gone else []
        earlier = {new.path: old.path for old, new in followed if old and new}
        jobs = [
            Job(entry, self._past(entry.path, entry.old.path if entry.old else earlier.get(entry.path)))
            for entry in changed
        ]
        reverted = [Entry(base, base) for base in undone.values() if base]
        removed = [entry for entry in followed if not entry.new]
        return jobs + [Job(entry, self._past(entry.path, None), undone=True) for entry in reverted + removed]

    def _past(self, path: str, earlier: str | None) -> tuple[Past, ...]:
        """Newest first, under this name and any earlier one."""
        past = self._by_path.get(path, {})
        if earlier not in (None, path):
            both = (*self._by_path.get(earlier or "", {}).values(), *past.values())
            kept = {one.commit: one for one in both if one.version}
            past = {commit: kept[commit] for commit in self.ids if commit in kept}
        return tuple(past.values())

    def _last(self, path: str) -> Version | None:
        return next((past.version for past in self._by_path[path].values() if past.version), None)

    @cached_property
    def _by_path(self) -> dict[str, dict[str, Past]]:
        found: defaultdict[str, dict[str, Past]] = defaultdict(dict)
        for commit, entry in entries.commit_entries(self.git, self._commits, []):
            found[entry.path][commit[:SHORT]] = Past(commit[:SHORT], entry.path, entry.new)
        return dict(found)

    @cached_property
    def _in_base(self) -> dict[str, Version | None]:
        """The base's version of each file that these commits changed, apart from what they only merged in."""
        paths = [path for path, past in self._by_path.items() if past.keys() - self._merges and not self.ignores(path)]
        versions: dict[str, Version | None] = dict.fromkeys(paths)
        for line in self.git.fields("ls-tree", "-r", "-z", self.base, *pathspec(paths)) if paths else ():
            header, _, path = line.partition("\t")
            if path in versions:
                mode, _, blob = header.split()
                versions[path] = Version(path, mode, blob)
        return versions
