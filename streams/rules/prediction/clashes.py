"""Where two parties' changes meet, and how badly."""

from typing import NamedTuple

from schemas.domain.collisions import RANK, Severity
from schemas.domain.kinds import GitCause
from schemas.domain.work import FileChange
from streams.rules.prediction.lines import Hunks

_CLEAN_MERGES: dict[GitCause, Severity] = {
    "same_function": "warn",
    "same_definition": "warn",
    "same_spelling": "warn",
    "same_file": "info",
    "unknown": "info",
}


class Clash(NamedTuple):
    """Two changes that meet at `path`, as the merged tree would name it, with the hunks that are to blame."""

    path: str
    cause: GitCause
    ours: FileChange
    theirs: FileChange
    our_hunks: Hunks = ()
    their_hunks: Hunks = ()
    symbols: tuple[str, ...] = ()

    @property
    def conflict(self) -> bool:
        return self.cause not in _CLEAN_MERGES

    @property
    def severity(self) -> Severity:
        return "info" if self.ours.quiet or self.theirs.quiet else _CLEAN_MERGES.get(self.cause, "critical")

    @property
    def names(self) -> set[str]:
        return {self.path, self.ours.path, self.theirs.path}

    @property
    def driver(self) -> str | None:
        """Git asks a driver only about two versions of a file's contents."""
        return self.ours.driver or self.theirs.driver if self.cause in ("same_lines", "both_added", "binary") else None

    def flipped(self) -> "Clash":
        return Clash(self.path, self.cause, self.theirs, self.ours, self.their_hunks, self.our_hunks, self.symbols)


def worst_at_each_path(*clashes: Clash) -> list[Clash]:
    worst: dict[str, Clash] = {}
    for clash in clashes:
        if clash.path not in worst or _weight(clash) > _weight(worst[clash.path]):
            worst[clash.path] = clash
    return [worst[path] for path in sorted(worst)]


def _weight(clash: Clash) -> tuple[bool, int, bool]:
    return clash.conflict, RANK[clash.severity], clash.cause == "unknown"
