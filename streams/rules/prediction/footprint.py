"""One party's changes, indexed for comparison, and seen from the last commit that it shares with another.

A report measures each file from the main branch. Two people on one branch, or a branch stacked on another, would
merge from a later commit, so each file also carries its difference from the branch's own commits (`since`).
"""

from collections.abc import Collection, Iterator
from copy import copy
from functools import cached_property

from msgspec.structs import replace

from schemas.domain.work import Changes, Checkout, FileChange, Merging, Since, Work, as_spelled_anywhere, parents

UNMADE = "0"
"""The digest of a merge base that is not known."""


class Footprint:
    """`on_main` are the paths that the party knows the main branch to have changed since its base."""

    def __init__(self, changes: Changes, base: str = "", merging: Merging | None = None) -> None:
        self.base = base
        self.base_known = True
        self.merging = merging or Merging()
        self.commits: frozenset[str] = frozenset()
        self.on_main: Collection[str] = ()
        self.carried: Collection[str] = ()
        self.tip = ""
        self._index(changes)

    @classmethod
    def of(cls, work: Work) -> "Footprint":
        """What is left of the work."""
        return cls(work.changes)._at(work.checkout, work.main)

    @classmethod
    def as_git_sees(cls, work: Work) -> "Footprint":
        """With the work that has landed under other commit ids."""
        carried = work.carried.changes.files
        names = {name for file in carried for name in (file.path, *(since.path for since in file.since))}
        files = (*(file for file in work.changes.files if file.path not in names), *carried)
        footprint = cls(Changes(files, work.changes.moved_dirs))._at(work.checkout, work.carried.main)
        footprint.carried = names
        return footprint

    def at(self, path: str) -> FileChange | None:
        """The change to the file that has this name, or had it."""
        return self.present.get(path) or self.by_origin.get(path)

    def apart_from(self, other: "Footprint") -> "Footprint":
        """These changes without those that the other party already has, as commits or in its base."""
        shared = self.commits & other.commits
        if not shared and self.base == other.base:
            return self
        files = [rest for file in self.changes.files if (rest := self._beyond(file, shared, other))]
        if tuple(files) == self.changes.files:
            return self
        renamed_from = {parent for file in files if file.old_path for parent in parents(file.old_path)}
        moved = tuple(move for move in self.changes.moved_dirs if move[0] in renamed_from)
        return self._with(Changes(tuple({file.path: file for file in files}.values()), moved))

    def without_renames(self) -> "Footprint":
        files = {file.path: file for file in self.changes.files}
        for file in self.changes.files:
            if file.old_path:
                files[file.path] = replace(file, status="added", old_path=None, base_digest="")
                files.setdefault(file.old_path, FileChange(file.old_path, "deleted", "", file.base_digest))
        return self._with(Changes(tuple(replace(file, main_path=None) for file in files.values())))

    def _index(self, changes: Changes) -> None:
        self.changes = changes
        files = [file for file in changes.files if file.status != "undone"]
        self.by_origin = {file.origin: file for file in files if file.status != "added"}
        self.by_main_path = {file.main_path: file for file in files if file.main_path}
        self.present = {file.path: file for file in files if file.status != "deleted"}
        self.arrivals = {as_spelled_anywhere(file.path): file for file in files if file.status in ("added", "renamed")}
        self.directories = {parent: file for file in self.present.values() for parent in parents(file.path)}

    def _at(self, checkout: Checkout, main: Changes) -> "Footprint":
        self.base = checkout.base
        self.base_known = checkout.base_known
        self.merging = checkout.merging
        self.commits = frozenset(checkout.commits)
        self.tip = checkout.tip
        self.on_main = {name for file in main.files for name in (file.path, file.origin)}
        return self

    def _with(self, changes: Changes) -> "Footprint":
        narrowed = copy(self)
        narrowed.commits = frozenset()
        narrowed._index(changes)
        return narrowed

    @cached_property
    def merged_with_main(self) -> set[tuple[str, str]]:
        """The commit and path of each version into which the main branch's changes were merged later."""
        return {(since.commit, since.path) for file in self.changes.files for since in _merged_with_main(file)}

    def _beyond(self, file: FileChange, shared: frozenset[str], other: "Footprint") -> FileChange | None:
        """What is left of a change once the newest version that the other party has is taken as its base."""
        theirs = other.by_origin.get(file.path)
        their_base = theirs.base_digest if theirs and theirs.base_digest != file.base_digest else None
        is_reverted = file.status == "modified" and file.digest == their_base and file.path in other.on_main
        # If they had that version from these very commits, it would be in our base too by now.
        if file.path in self.on_main or (self.tip and self.tip == other.tip and not is_reverted):
            their_base = None
        if file.digest == their_base:
            return None
        for since in file.since:
            if since.commit in shared:
                return _from(_merge_base(file, since, shared, other), file)
            if since.digest == their_base and file.status != "undone":
                return _from(since, file)
        return file


def _merged_with_main(file: FileChange) -> Iterator[Since]:
    commits = {merged.commit for merged in file.merged if merged.beside == ""}
    return (since for since in file.since if since.commit in commits)


def _merge_base(file: FileChange, newest: Since, shared: frozenset[str], other: Footprint) -> Since:
    """Where the two also share a version that did not lead to the newest, git starts from its merge of those."""
    merges = {frozenset((merged.commit, merged.beside)): merged for merged in file.merged}
    ancestors = [newest.commit]
    for since in file.since if merges else ():
        if since.commit in shared and all(frozenset((since.commit, one)) in merges for one in ancestors):
            ancestors.append(since.commit)
    unmade = Since(newest.commit, newest.path, UNMADE)
    behind = (since for since in _merged_with_main(file) if since.commit in ancestors)
    if any((since.commit, since.path) in other.merged_with_main for since in behind):
        ancestors.append("")
    if len(ancestors) == 1:
        with_main = merges.get(frozenset((newest.commit, "")))
        # We settled a conflict with the main branch one way, and it has taken the shared version since.
        return unmade if with_main and with_main.contested and newest.hunks and newest.path in other.carried else newest
    merged = merges[frozenset(ancestors[:2])]
    return merged if merged.digest and len(ancestors) == 2 else unmade


def _from(since: Since, file: FileChange) -> FileChange | None:
    if since.digest == file.digest and (since.path == file.path or not file.digest):
        return None
    file = replace(file, base_digest=since.digest, base_mode=file.mode, old_path=None, hunks=since.hunks or ())
    if not file.digest:
        return replace(file, status="deleted", path=since.path)
    if not since.digest:
        return replace(file, status="added")
    if since.hunks is None and file.form == "text":
        file = replace(file, form="unknown", differs=since.digest != UNMADE)
    if since.path != file.path:
        return replace(file, status="renamed", old_path=since.path)
    return replace(file, status="modified")
