"""What git's reflogs say of a branch: which commits were made here, where it started, and when it was left."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from heapq import merge
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.ref_storage import head_file
from connectors.git.plumbing.repository import Location

MAX_ENTRIES = 2_000
MAX_FOREBEARS = 5

_LINE = re.compile(r"(\w+) (.+?)@\{(\d+)\} ?(.*)")
_STORED = re.compile(r"\w+ (\w+) [^>]*> (\d+) [-+]\d+\t?(.*)")
_MOVED = re.compile(r"checkout: moving from (\S+) to (\S+)")
# `rebase (start)`, `(finish)` and a fast-forward only move to a commit that exists.
_MADE = re.compile(
    r"(commit|cherry-pick|revert|am)( \(.*?\))?: (?!fast-forward$)"
    r"|(rebase|pull)[^:]* \((pick|reword|squash|fixup|continue|edit|merge)\)"
    r"|(merge|pull).*: Merge made"
    r"|(reword|fixup|split): updating |replay --(onto|advance|revert) "
)


class ReflogEntry(NamedTuple):
    commit: str
    ref: str
    at: int
    message: str

    @property
    def made_it(self) -> bool:
        return bool(_MADE.match(self.message))

    @property
    def switch(self) -> tuple[str, str] | None:
        """The branches, or commits, that a worktree left and went to."""
        return (moved[1], moved[2]) if (moved := _MOVED.fullmatch(self.message)) else None


def steps(git: Git, *refs: str) -> list[ReflogEntry]:
    """Newest first. A ref without a reflog, or one that cannot be read, has none."""
    with suppress(GitFailed):
        asked = ("log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs", f"--max-count={MAX_ENTRIES}")
        found = map(_LINE.fullmatch, git.lines(*asked, "--ignore-missing", *refs, "--"))
        return [ReflogEntry(line[1], line[2], int(line[3]), line[4]) for line in found if line]
    return []


def own_steps(git: Git, branch: str | None, location: Location | None = None) -> list[ReflogEntry]:
    """Those of this worktree, and of the branch."""
    refs = ["HEAD", *([f"refs/heads/{branch}"] if branch else [])]
    return steps_in(git, location, *refs) if location else steps(git, *refs)


def steps_in(git: Git, location: Location, *refs: str) -> list[ReflogEntry]:
    """As `steps`, for HEAD and full names. Reflogs that are plain files need no process."""
    if head_file(location.git_dir) is None:
        return steps(git, *refs)
    logs = [_stored(location.git_dir if ref == "HEAD" else location.common_dir, ref) for ref in refs]
    return [*islice(merge(*logs, key=lambda step: -step.at), MAX_ENTRIES)]


def _stored(git_dir: Path, ref: str) -> list[ReflogEntry]:
    try:
        newest = (git_dir / "logs" / ref).read_bytes().rsplit(b"\n", MAX_ENTRIES + 1)[: -MAX_ENTRIES - 2 : -1]
    except OSError:
        return []
    lines = (_STORED.match(os.fsdecode(line)) for line in newest)
    # Zeros in place of a commit record that the ref was deleted.
    return [ReflogEntry(line[1], ref, int(line[2]), line[3]) for line in lines if line and line[1].strip("0")]


def founded(git: Git, branch: str) -> bool:
    """Whether the repository's first commit was made on this branch."""
    asked = ("log", "--walk-reflogs", "--max-parents=0", "--format=%gs", "--ignore-missing")
    return any(message.startswith("commit (initial)") for message in git.lines(*asked, f"refs/heads/{branch}", "--"))


def forebears(git: Git, history: list[ReflogEntry], branch: str) -> Iterator[str]:
    """The name of what a branch was created from, as it was typed, then of what that was, and so on."""
    for _ in range(MAX_FOREBEARS):
        if not (start := _started_from(history, branch)):
            return
        yield start
        branch = start
        history = own_steps(git, start)


def _started_from(history: list[ReflogEntry], branch: str) -> str | None:
    created = next((step for step in history if step.message.startswith("branch: Created from ")), None)
    start = created and created.message.removeprefix("branch: Created from ")
    if created and start == "HEAD":
        switches = [step.switch for step in history if step.switch and step.at >= created.at]
        return next((left for left, to in reversed(switches) if to == branch), None)
    return start
