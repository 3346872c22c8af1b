"""What the main branch, as last fetched, has done since a workspace's base to the files that the workspace changes."""

from collections.abc import Collection, Mapping

from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.diff.overlap import Moves, Reach
from connectors.git.diff.renames import Renames, as_reported, moved_directories
from connectors.git.history.landed import Landed
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import Entry, is_attributes_file
from connectors.git.repo_settings import RepoConfig
from schemas.domain.work import Changes


class Upstream:
    def __init__(self, contents: Contents, keyed: Keyed, config: RepoConfig, base: str, tip: str) -> None:
        self._moved_on = base != tip
        listed = raw_diff.between(contents.git, base, tip)
        self.entries = {path: entry for path, entry in listed.items() if not config.ignores(path)}
        self._landed = Landed(contents, keyed, base, tip)
        self._renames = Renames(contents)
        self._bases: dict[str, Entry] = {}
        self.views = _View(contents, keyed, config, base), _View(contents, keyed, config, base)
        for view in self.views:
            view.describer.changes_attributes = any(map(is_attributes_file, listed))

    def unlanded(self, jobs: list[Job]) -> list[Job]:
        """The jobs without what is on the main branch already."""
        rest = self.remainder(jobs)
        # Where work went on after a version landed, the main branch's changes count from that version too.
        self._bases = {}
        for path, base in ((job.entry.path, job.entry.old) for job in jobs):
            if left := rest.get(path):
                at_tip = (
                    self.entries[path].new if path in self.entries else base if base and base.path == path else None
                )
                if base and base.path != path:
                    self._bases[base.path] = Entry(None, None)
                self._bases[path] = Entry(left.entry.old, at_tip)
        return [left for job in jobs if (left := rest.get(job.entry.path, job))]

    @property
    def since_landing(self) -> dict[str, Entry]:
        """Its entries, each from the last version of ours that has landed, for the jobs that `unlanded` last gave."""
        return self.entries | self._bases

    def has_all(self, jobs: list[Job]) -> bool:
        work = [job for job in jobs if not job.undone]
        # One file is usually enough to show that it has not.
        parts = (work[:1], work)
        return bool(work) and all([*self.remainder(some).values()] == [None] * len(some) for some in parts)

    def changes(self, mine: list[Job], my_moves: Moves) -> Changes:
        """For the jobs that `unlanded` last gave."""
        return self.views[0].changes(self.since_landing, mine, my_moves)

    def from_base(self, mine: list[Job], my_moves: Moves) -> Changes:
        """As git sees them, which does not know what landed."""
        return self.views[1].changes(self.entries, mine, my_moves)

    def remainder(self, jobs: list[Job]) -> dict[str, Job | None]:
        """By path, what is left of those that have landed in whole or in part."""
        if not self._moved_on:
            return {}
        # A committed file may have landed and left no trace at the tip: reverted, removed or renamed since.
        asked = {job.entry.path: job for job in jobs if (job.past or job.entry.path in self.entries) and not job.undone}
        return self._landed.remainder([*asked.values()], self._new_names(asked))

    def _new_names(self, paths: Collection[str]) -> dict[str, str]:
        removed = [entry for path in paths if (entry := self.entries.get(path)) and not entry.new]
        if not removed:
            return {}
        paired = self._renames.pair([*removed, *(entry for entry in self.entries.values() if not entry.old)])
        return {old.path: new.path for old, new in paired if old and new}


class _View:
    """Remembers its last answer, which a save rarely changes."""

    def __init__(self, contents: Contents, keyed: Keyed, config: RepoConfig, base: str) -> None:
        self._contents = contents
        self._base = base
        self._theirs: Mapping[str, Entry] = {}
        self._renames = Renames(contents)
        self.describer = Describer(contents, keyed, config)
        # Only conflicts with the main branch are told, and from a shared base line numbers are enough.
        self.describer.symbols = self.describer.anchors = False
        self._met: tuple[object, list[Entry], Moves] = None, [], []

    def changes(self, theirs: Mapping[str, Entry], jobs: list[Job], my_moves: Moves) -> Changes:
        mine = [job.entry for job in jobs if not job.undone]
        if not (mine and theirs):
            return Changes()
        shape = [(entry.old, entry.new and entry.new.path) for entry in mine], my_moves
        if theirs != self._theirs:
            self._theirs = theirs
            self._renames = Renames(self._contents)
            self._met = None, [], []
        if shape != self._met[0]:
            self._met = shape, *self._meeting(theirs, Reach(mine, my_moves))
        _, met, moved = self._met
        return Changes(tuple(self._renames.with_doubts(self.describer.describe([*map(Job, met)]))), as_reported(moved))

    def _meeting(self, theirs: Mapping[str, Entry], reach: Reach) -> tuple[list[Entry], Moves]:
        listed = [entry for entry in theirs.values() if not entry.unchanged]
        # The main branch may have changed a great deal, so look for new names only where they could matter.
        skipped = [entry for entry in listed if not entry.new and not reach.may_meet(entry)]
        left_out = {entry.path for entry in skipped}
        paired = self._renames.pair(entry for entry in listed if entry.path not in left_out)
        moves = moved_directories(self._contents.git, self._base, paired + skipped)
        moved = [move for move in moves if move[0] in reach.grown]
        return [entry for entry in paired if reach.meets(entry, moved)], moved
