"""Reads finished lines of work from history, as a sidecar would have reported them. Needs no worktree."""

from connectors.git import entries
from connectors.git.config import RepoConfig
from connectors.git.contents import Contents
from connectors.git.describe import Describer, Job
from connectors.git.keys import Keyed, as_text
from connectors.git.overlap import Reach
from connectors.git.renames import Renames, as_reported, moved_directories
from schemas.work import Changes

Range = tuple[str, str]
"""A base commit and a tip."""


def read_pair(
    contents: Contents, config: RepoConfig, left: Range, right: Range
) -> tuple[list[Changes], list[set[str]]]:
    """Each side's changes that could meet the other's, and all the paths that each touched."""
    git, keyed = contents.git, Keyed(b"history")
    listed = [[*entries.between(git, *side).values()] for side in (left, right)]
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
        describer = Describer(contents, keyed, config)
        describer.symbols, describer.anchors = False, left[0] != right[0]
        files = renamed.with_doubts(describer.describe(jobs))
        changes.append(Changes(tuple(files), as_reported(moves)))
    return changes, touched
