"""What the main branch, as last fetched, has done since a workspace's base to the files that the workspace changes."""

from collections.abc import Collection

from connectors.git import entries
from connectors.git.config import RepoConfig
from connectors.git.contents import Contents
from connectors.git.describe import Describer, Job
from connectors.git.entries import Entry
from connectors.git.keys import Keyed
from connectors.git.landed import Landed
from connectors.git.overlap import Reach
from connectors.git.renames import Renames, as_reported, moved_directories
from schemas.fields import MAX_FILES
from schemas.work import Changes


class Upstream:
    def __init__(self, contents: Contents, keyed: Keyed, config: RepoConfig, base: str, tip: str) -> None:
        self.git, self.base, self._moved_on = contents.git, base, base != tip
        listed = entries.between(self.git, base, tip)
        self.entries = {path: entry for path, entry in listed.items() if not config.ignores(path)}
        self._landed = Landed(contents, keyed, base, tip)
        self._renames, self._own_renames = Renames(contents), Renames(contents)
        self._describer = Describer(contents, keyed, config)
        # Only conflicts with the main branch are told, and from a shared base line numbers are enough.
        self._describer.symbols = self._describer.anchors = False
        self._bases: dict[str, Entry] = {}
        self._met: tuple[object, list[Entry], list[tuple[str, str]]] = None, [], []

    def unlanded(self, jobs: list[Job]) -> list[Job]:
        """The jobs without what is on the main branch already."""
        if not self._moved_on:
            return jobs
        # A committed file may have landed and left no trace at the tip: reverted, removed or renamed since.
        asked = {job.entry.path: job for job in jobs if (job.past or job.entry.path in self.entries) and not job.undone}
        rest = self._landed.remainder([*asked.values()], self._new_names(asked))
        # Where work went on after a version landed, the main branch's changes count from that version too.
        self._bases = {}
        for path, job in rest.items():
            if job:
                base, landed = asked[path].entry.old, job.entry.old
                at_tip = (
                    self.entries[path].new if path in self.entries else base if base and base.path == path else None
                )
                if base and base.path != path:
                    self._bases[base.path] = Entry(None, None)
                self._bases[path] = Entry(landed, at_tip)
        return [left for job in jobs if (left := rest.get(job.entry.path, job))]

    def _new_names(self, paths: Collection[str]) -> dict[str, str]:
        removed = [entry for path in paths if (entry := self.entries.get(path)) and not entry.new]
        if not removed:
            return {}
        paired = self._own_renames.pair([*removed, *(entry for entry in self.entries.values() if not entry.old)])
        return {old.path: new.path for old, new in paired if old and new}

    def changes(self, mine: list[Entry], my_moves: list[tuple[str, str]]) -> Changes:
        if not mine or not (self.entries or self._bases):
            return Changes()
        shape = [(entry.old, entry.new and entry.new.path) for entry in mine], my_moves
        if shape != self._met[0]:
            self._met = shape, *self._meeting(Reach(mine, my_moves))
        _, met, moved = self._met
        files = self._renames.with_doubts(self._describer.describe([Job(entry) for entry in met[:MAX_FILES]]))
        return Changes(tuple(files), as_reported(moved[:MAX_FILES]))

    def _meeting(self, reach: Reach) -> tuple[list[Entry], list[tuple[str, str]]]:
        listed = [entry for entry in (self.entries | self._bases).values() if not entry.unchanged]
        # The main branch may have changed a great deal, so look for new names only where they could matter.
        skipped = [entry for entry in listed if not entry.new and not reach.may_meet(entry)]
        left_out = {entry.path for entry in skipped}
        paired = self._renames.pair(entry for entry in listed if entry.path not in left_out)
        moved = [move for move in moved_directories(self.git, self.base, paired + skipped) if move[0] in reach.grown]
        return [entry for entry in paired if reach.meets(entry, moved)], moved
