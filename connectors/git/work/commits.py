"""Reads finished lines of work from history, as a sidecar would have reported them. Needs no worktree."""

from copy import copy
from pathlib import Path
from threading import Lock

from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.diff.overlap import Reach
from connectors.git.diff.renames import Renames, as_reported, moved_directories
from connectors.git.history.merge_bases import merged_base
from connectors.git.history.merges import merge_bases
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.plumbing import raw_diff, repository
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.git.plumbing.repository import Location
from connectors.git.plumbing.sandbox import Sandbox
from connectors.git.repo_settings import RepoConfig
from schemas.domain.work import Changes

Range = tuple[str, str]
"""A base commit and a tip."""


class History:
    """May be used from several threads."""

    def __init__(self, git: Git) -> None:
        self.settings = MergeSettings.of(repository.settings(git))
        asked = ("--path-format=absolute", "--git-common-dir", "--show-object-format")
        common_dir, object_format = git.lines("rev-parse", *asked)
        location = Location(git.folder.resolve(), Path(common_dir), Path(common_dir), object_format)
        self._sandbox, self._merging = Sandbox([location], self.settings), Lock()
        self._git = copy(git)
        self._git.env = git.env | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(self._sandbox.objects)}

    def merge_base(self, left: str, right: str) -> str | None:
        if len(bases := merge_bases(self._git, left, right)) > 1:
            with self._merging:
                return merged_base(self._sandbox, bases) or bases[0]
        return next(iter(bases), None)

    def read_pair(self, left: Range, right: Range) -> tuple[list[Changes], list[set[str]]]:
        """Each side's changes that could meet the other's, and all the paths that each touched."""
        with Contents(self._git, self.settings) as contents:
            return _read_pair(contents, left, right)


def _read_pair(contents: Contents, left: Range, right: Range) -> tuple[list[Changes], list[set[str]]]:
    git, keyed = contents.git, Keyed(b"history")
    listed = [[*raw_diff.between(git, *side).values()] for side in (left, right)]
    touched = [{as_text(entry.path) for entry in side} for side in listed]
    sides, renames = [], (Renames(contents), Renames(contents))
    for (base, _), mine, others, renamed in zip((left, right), listed, reversed(listed), renames, strict=True):
        reach = Reach(others, [])
        # Looking for renames is the slow part, and they matter only where something was deleted or added in reach.
        matter = any(reach.may_meet(entry) for entry in mine if not (entry.old and entry.new))
        paired = renamed.pair(mine) if matter or any(not entry.new for entry in others) else mine
        sides.append((paired, moved_directories(git, base, paired)))
    changes = []
    for (paired, moves), other, renamed in zip(sides, reversed(sides), renames, strict=True):
        reach = Reach(*other)
        jobs = [Job(entry) for entry in paired if reach.meets(entry, moves)]
        describer = Describer(contents, keyed, RepoConfig())
        describer.symbols, describer.anchors = False, left[0] != right[0]
        files = renamed.with_doubts(describer.describe(jobs))
        changes.append(Changes(tuple(files), as_reported(moves)))
    return changes, touched
