"""One party's changes, indexed for comparison, and seen from the last commit that it shares with another.

A report measures each file from the main branch. Two people on one branch, or a branch stacked on another, would
merge from a later commit, so each file also carries its difference from the branch's own commits (`since`).
"""

from collections.abc import Iterable

from msgspec.structs import replace

from schemas.work import Changes, FileChange, Since, Work, as_spelled_anywhere, parents


class Footprint:
    def __init__(self, changes: Changes, commits: Iterable[str] = (), base: str = "", base_known: bool = True) -> None:
        self.changes = changes
        self.commits = frozenset(commits)
        self.base = base
        self.base_known = base_known
        files = [file for file in changes.files if file.status != "undone"]
        self.by_origin = {file.origin: file for file in files if file.status != "added"}
        self.by_main_path = {file.main_path: file for file in files if file.main_path}
        self.present = {file.path: file for file in files if file.status != "deleted"}
        self.arrivals = {as_spelled_anywhere(file.path): file for file in files if file.status in ("added", "renamed")}
        self.directories = {parent: file for file in self.present.values() for parent in parents(file.path)}

    @classmethod
    def of(cls, work: Work) -> "Footprint":
        checkout = work.checkout
        return cls(work.changes, checkout.commits, checkout.base, checkout.base_known)

    def apart_from(self, other: "Footprint") -> "Footprint":
        """These changes without those that the other party already has, as commits or in its base."""
        shared = self.commits & other.commits
        if not shared and self.base == other.base:
            return self
        files = [rest for file in self.changes.files if (rest := _beyond(file, shared, other))]
        if tuple(files) == self.changes.files:
            return self
        renamed_from = {parent for file in files if file.old_path for parent in parents(file.old_path)}
        moved = tuple(move for move in self.changes.moved_dirs if move[0] in renamed_from)
        return Footprint(Changes(tuple({f.path: f for f in files}.values()), moved), (), self.base, self.base_known)


def _beyond(file: FileChange, shared: frozenset[str], other: Footprint) -> FileChange | None:
    """What is left of a change once the newest version that the other party has is taken as its base."""
    theirs = other.by_origin.get(file.path)
    their_base = theirs.base_digest if theirs and theirs.base_digest != file.base_digest else None
    if file.digest == their_base:
        return None
    for since in file.since:
        if since.commit in shared or (since.digest == their_base and file.status != "undone"):
            return _from(since, file)
    return file


def _from(since: Since, file: FileChange) -> FileChange | None:
    if since.digest == file.digest and (since.path == file.path or not file.digest):
        return None
    file = replace(file, base_digest=since.digest, base_mode=file.mode, old_path=None, hunks=since.hunks or ())
    if not file.digest:
        return replace(file, status="deleted", path=since.path)
    if not since.digest:
        return replace(file, status="added")
    if since.hunks is None and file.form == "text":
        file = replace(file, form="unknown")
    if since.path != file.path:
        return replace(file, status="renamed", old_path=since.path)
    return replace(file, status="modified")
