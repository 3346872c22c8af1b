"""The files in which a worktree differs from its base: committed, staged, unstaged or untracked alike."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.command import Git, GitFailed, pathspec
from connectors.git.plumbing.contents import Contents, mode_on_disk
from connectors.git.plumbing.operations import Operation
from connectors.git.plumbing.raw_diff import RAW, SUBMODULE, Entry, Version
from schemas.domain.work import REGULAR, parents

MAX_UNTRACKED = 1_000

# What editors and file managers leave beside the file that is open. Two people's would "conflict" all day.
SCRATCH = re.compile(
    r"(^|/)(\..*\.sw[a-p]|\.sw[a-p]|.*~|\.#.*|#.*#|4913|\.DS_Store|Thumbs\.db|.*___jb_\w+___|\.~lock\..*#|~\$.*)$"
)


class Source(NamedTuple):
    """Work that is not checked out: a branch, a stash or any commit.

    A stash is at `head`, and has its files in `tree` and in `untracked`. With `forks`, the work is all that `tree` has
    changed since those merge bases, and neither a target nor `.podmate.toml` is looked for.
    """

    branch: str | None
    head: str
    tree: str
    untracked: str | None = None
    forks: tuple[str, ...] = ()
    target: str | None = None
    """The long-lived branch that it is for, if that is not to be inferred."""


class Listing:
    """While an operation is under way, its half-made results are nobody's work: those files count as before it.

    With `source`, the worktree is not looked at: the work is that commit's, and any untracked files' of a stash.
    """

    def __init__(
        self,
        contents: Contents,
        index: Path,
        base: str,
        head: str | None,
        operation: Operation | None,
        ignores: Callable[[str], bool],
        executable_counts: bool,
        source: Source | None = None,
    ) -> None:
        self.git = contents.git
        self.contents = contents
        self.base = base
        self.head = head
        self.operation = operation
        self.index = index
        self.ignores = ignores
        self.executable_counts = executable_counts
        self.source = source
        self.ignores_case = False
        self.entries: dict[str, Entry] = {}
        self.left_out: set[str] = set()
        self.refresh(None)

    def refresh(self, paths: Collection[str] | None) -> None:
        """Look again at these files and folders, or at everything."""
        if self.source:
            found = raw_diff.between(self.git, self.base, self.source.tree)
            self._store((self._stashed_loose(self.source.untracked) if self.source.untracked else {}) | found)
            return
        if self.head and not self.index.exists():
            # Nothing is checked out yet, and git would list every file as deleted.
            self.entries = {}
            self._store(raw_diff.between(self.git, self.base, self.head))
            return
        if paths is not None and all(map(self._is_plain_edit, paths)):
            # Saving a file that is known to be changed needs nothing from the index, which may be huge.
            self._store({path: Entry(self.entries[path].old, Version(path, REGULAR, "")) for path in paths})
            return
        limit = pathspec(paths) if paths and not self.operation else ["--"]
        listed = set(limit[1:])
        self.entries = {
            path: entry for path, entry in self.entries.items() if listed and listed.isdisjoint((path, *parents(path)))
        }
        found = self._tracked(limit)
        # The first save of a tracked file has nothing untracked to find.
        are_tracked = listed and listed <= {path for path, (_, new) in found.items() if new and new.mode != SUBMODULE}
        untracked = [] if are_tracked else self.git.fields("ls-files", "-z", "--others", "--exclude-standard", *limit)
        # A name that ends in a slash is another repository, or a worktree of this one.
        untracked = [path for path in untracked if not (path[-1] == "/" or SCRATCH.search(path) or self.ignores(path))]
        room = max(MAX_UNTRACKED - len(self.entries), 100)
        kept = self._likeliest(untracked, room, limit)
        self.left_out = {path for path in self.left_out if listed and listed.isdisjoint((path, *parents(path)))} | set(
            untracked
        ).difference(kept)
        self._store(self._with_untracked(found, kept))

    def take(self, paths: Collection[str]) -> None:
        """List these untracked files after all, which were left out."""
        self.left_out.difference_update(paths)
        self._store(self._with_untracked({path: self.entries[path] for path in paths if path in self.entries}, paths))

    def possible_renames(self) -> set[str]:
        """The files that were left out, and are called what a deleted file was."""
        deleted = {_name(path) for path, (_, new) in self.entries.items() if not new} if self.left_out else set()
        return {path for path in self.left_out if _name(path) in deleted} if deleted else set()

    def _with_untracked(self, found: dict[str, Entry], untracked: Collection[str]) -> dict[str, Entry]:
        for path in untracked:
            if mode := mode_on_disk(self.git.folder / path, self.executable_counts):
                found[path] = Entry(found[path].old if path in found else None, Version(path, mode, ""))
        return found

    def _stashed_loose(self, commit: str) -> dict[str, Entry]:
        """`git stash --all` takes ignored files too, and those are where secrets are kept."""
        listed = (entry for _, entry in raw_diff.commit_entries(self.git, [commit], []))
        found = {f"./{entry.path}": entry for entry in listed if not SCRATCH.search(entry.path)}
        asking = Git(self.git.folder, env={"GIT_LITERAL_PATHSPECS": "0"})
        stdin = os.fsencode("\0".join([*found, ""]))
        ignored = set(asking.fields("check-ignore", "--no-index", "-z", "--stdin", stdin=stdin, ok=(0, 1)))
        return {entry.path: entry for name, entry in found.items() if name not in ignored}

    def _is_plain_edit(self, path: str) -> bool:
        new = self.entries[path].new if path in self.entries and not self.operation else None
        # Where case is ignored, an untracked file may have been renamed in that alone.
        if new and self.ignores_case and not self.entries[path].old:
            return False
        # Until git has itself looked at the file on disk, it may have been told to assume that it is unchanged.
        if not (new and new.on_disk):
            return False
        return new.mode == REGULAR == mode_on_disk(self.git.folder / path, self.executable_counts)

    def _tracked(self, limit: list[str]) -> dict[str, Entry]:
        if self.operation and self.operation.head:
            return raw_diff.between(self.git, self.base, self.operation.stash or self.operation.head)
        found = raw_diff.parse_entries(
            self.git.fields("diff-index", *RAW, "--ignore-submodules=dirty", self.base, *limit)
        )
        if self.operation and self.head:
            # Git starts these operations only with a clean index, so whatever is staged or unmerged is their doing.
            start = self.operation.stash or self.head
            before = raw_diff.between(self.git, self.base, start)
            for path in self.git.fields("diff-index", "--cached", "--name-only", "-z", "--no-renames", start, "--"):
                found[path] = before.get(path, Entry(None, None))
        return found

    def _likeliest(self, untracked: list[str], room: int, limit: list[str]) -> list[str]:
        """Loose files and small new folders first, so that one unignored folder cannot crowd out real work."""
        if len(untracked) <= room:
            return untracked
        outermost = self.git.fields("ls-files", "-z", "--others", "--exclude-standard", "--directory", *limit)
        folders = {path[:-1] for path in outermost if path[-1] == "/"}

        def group(path: str) -> str:
            return next((parent for parent in parents(path) if parent in folders), path.rpartition("/")[0])

        sizes = Counter(map(group, untracked))
        return sorted(untracked, key=lambda path: sizes[group(path)])[:room]

    def _store(self, found: dict[str, Entry]) -> None:
        found = {path: entry for path, entry in found.items() if not self.ignores(path)}
        self.contents.attributes(found)
        for path, (old, new) in found.items():
            if new and not new.blob:
                new = (
                    self._submodule(new, old) if new.mode == SUBMODULE else self.contents.identify(path, new.mode, old)
                )
            if Entry(old, new).unchanged:
                self.entries.pop(path, None)
            else:
                self.entries[path] = Entry(old, new)

    def _submodule(self, new: Version, old: Version | None) -> Version | None:
        try:
            commit = Git(self.git.folder / new.path).commit("HEAD")
        except GitFailed:
            commit = None
        return new._replace(blob=commit) if commit else old


def _name(path: str) -> str:
    return path.rpartition("/")[2]
