"""What a coding agent can be told of."""

from typing import NamedTuple

from connectors.files.places import folded


class Neighbour(NamedTuple):
    """Other work in a file. For a worktree beside ours, `workspace` is its folder and `member` is None. For the main
    branch, `workspace` is empty.

    `since` changes when the work has cleared and come back, and is empty where that is not known. `unknown`: we have
    both changed the file, and the two could not be compared. `apart`: it is for another long-lived branch. `change` is
    a teammate's `Touch.change`. `at` is set where the conflict is with the call's own edit, to its lines in our copy.
    """

    workspace: str
    member: str | None
    checkout: str
    branch: str | None
    path: str
    status: str
    old_path: str | None
    lines: list[list[int]]
    symbols: list[str]
    since: str = ""
    conflict: bool = False
    reported_at: float | None = None
    fetched_at: float | None = None
    unknown: bool = False
    driver: str | None = None
    rebase: str | None = None
    their_rebase: str | None = None
    apart: bool = False
    change: str | None = None
    at: list[list[int]] | None = None
    pushed: str | None = None
    """The tip of a pushed branch. Its `member` is the author, and `reported_at` the time, of that commit."""

    @property
    def names(self) -> list[str]:
        """The paths under which the file is looked up."""
        return [folded(path) for path in (self.path, self.old_path) if path]

    @property
    def gravity(self) -> int:
        return 2 if self.conflict else int(self.unknown)


class FileConflict(NamedTuple):
    """A file in which git will conflict with another workspace, or else with the main branch. If it is `unknown`, the
    two could not be compared.

    `checkout` names the other worktree or the main branch. It is None for a main branch that has not been fetched.
    A `quiet` one is muted, or in a quiet path. With `breaks`, which says why, git will merge it and it will not build.
    """

    path: str
    workspace: str = ""
    member: str | None = None
    branch: str | None = None
    driver: str | None = None
    rebase: str | None = None
    their_rebase: str | None = None
    checkout: str | None = None
    reported_at: float | None = None
    unknown: bool = False
    quiet: bool = False
    pushed: bool = False
    breaks: str | None = None
    line: int = 0
    """Where it breaks in our copy, if that is known."""

    @property
    def key(self) -> tuple[str, ...]:
        """A file may both conflict with a workspace, and break when merged with it."""
        return (self.path, self.workspace, "breaks") if self.breaks else (self.path, self.workspace)


class Gap(NamedTuple):
    """Work that was not compared, and why. With no `checkout`, the note says whose it is."""

    note: str
    checkout: str | None = None
    member: str | None = None


class Notice(NamedTuple):
    """A card, as far as an agent needs it."""

    id: str
    heading: str
    message: str
    next_step: str


class CardUpdate(NamedTuple):
    """An update, as far as an agent needs it. It is for these `workspaces`, and no news after `until`."""

    key: str
    message: str
    command: str | None
    workspaces: list[str]
    until: float | None


class Silence(NamedTuple):
    """A teammate whose reports have stopped. Without `reported_at`, they have paused."""

    member: str
    checkout: str | None
    reported_at: float | None
