"""What git's own merge found, where both sides were on one machine. It is never logged or sent."""

from typing import NamedTuple

from schemas.domain.kinds import GitCause


class Unmerged(NamedTuple):
    """One conflict. `names` holds `path`, and any other name that git gave for it."""

    path: str
    cause: GitCause
    names: frozenset[str]
    quiet: bool = False


class MergeResult(NamedTuple):
    """Every path merges cleanly, apart from the `conflicts` and those on which the merge has no say.

    It has none on the `unjudged` paths, whose contents it was not given. At the `doubtful` ones it conflicts, but the
    main branch, or a submodule that has not been fetched, may be to blame and not the other side.
    """

    conflicts: tuple[Unmerged, ...] = ()
    unjudged: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()
