"""A changed file that is yet to be described, with the versions that it went through."""

from typing import NamedTuple

from connectors.git.plumbing.raw_diff import Entry, Version

MAX_MEASURED_VERSIONS = 10


class Past(NamedTuple):
    """A file as one of the branch's own commits left it. No `version`: that commit deleted it.

    `behind`: the branch has since merged in changes that the main branch made to the file. `beside` and `contested`
    are as in `Since`, and there no `version` means that the merge could not be made.
    """

    commit: str
    path: str
    version: Version | None
    behind: bool = False
    beside: str | None = None
    contested: bool = False


class Job(NamedTuple):
    entry: Entry
    past: tuple[Past, ...] = ()
    undone: bool = False
    merged: tuple[Past, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        """The entry, and one for each other name that the file had on this branch."""
        others = {past.path: past.version for past in self.past if past.version and past.path != self.entry.path}
        return [self.entry, *(Entry(version, self.entry.new) for version in others.values())]
