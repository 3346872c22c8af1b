"""Runs git so that it cannot change, lock or fetch anything, whatever the user's settings say."""

import os
import subprocess
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from shutil import rmtree, which
from typing import IO

from schemas.errors import PodmateError

# These would point every command at the repository of whichever hook we were started from.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # A partial clone fetches whatever is missing. Older gits ignore the first of these, so allow no protocol either.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "color.ui=false", "log.showSignature=false")

# Command lines are limited to 32,000 characters on Windows.
MAX_PATHSPEC_CHARACTERS = 20_000

# On Windows, each git that a sidecar without a console starts would flash one.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class GitFailed(PodmateError):
    count = 0
    """Of this process. Many readers make do with less when git fails, and such an answer must not be kept."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        GitFailed.count += 1


def users_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


class Git:
    """`blanked` names the filter drivers to disable: comparing a file runs its filter, and LFS's writes objects."""

    def __init__(self, folder: Path, blanked: Iterable[str] = (), env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.env = users_environment()
        self.env |= {**_ENVIRONMENT, **(env or {})}
        filters = [f"filter.{name}.{off}" for name in blanked for off in ("clean=", "process=", "required=false")]
        self.prefix = [_program(), *(word for setting in (*_SETTINGS, *filters) for word in ("-c", setting))]

    def divert_writes(self) -> None:
        """Put a throw-away object store in front of the repository's own, for the commands that write objects."""
        objects = self.lines("rev-parse", "--path-format=absolute", "--git-path", "objects")[0]
        folder = tempfile.mkdtemp(prefix="podmate-")
        weakref.finalize(self, rmtree, folder, ignore_errors=True)
        Path(folder, "info").mkdir()
        Path(folder, "info", "alternates").write_bytes(os.fsencode(objects) + b"\n")
        self.env["GIT_OBJECT_DIRECTORY"] = folder

    def run(self, *arguments: str, stdin: bytes | IO[bytes] = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        try:
            done = subprocess.run(
                [*self.prefix, *arguments],
                cwd=self.folder,
                env=self.env,
                input=stdin if isinstance(stdin, bytes) else None,
                stdin=None if isinstance(stdin, bytes) else stdin,
                capture_output=True,
                creationflags=NO_WINDOW,
            )
        except OSError as error:
            raise GitFailed(f"Cannot run git in {self.folder}: {error.strerror}.") from None
        if done.returncode not in ok:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0]).removeprefix("fatal: ")
            raise GitFailed(f"git {arguments[0]} failed in {self.folder}: {cause}")
        return done.stdout

    def lines(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> list[str]:
        return [os.fsdecode(line) for line in self.run(*arguments, ok=ok).splitlines()]

    def fields(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]

    def commit(self, name: str) -> str | None:
        found = self.lines("rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}", ok=(0, 1))
        return found[0] if found else None

    def start(self, *arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [*self.prefix, *arguments],
            cwd=self.folder,
            env=self.env,
            stdin=pipe,
            stdout=pipe,
            stderr=stderr,
            creationflags=NO_WINDOW,
        )


def pathspec(paths: Iterable[str]) -> list[str]:
    """Limits a command to these paths, or not at all if they are too many: callers must filter the output."""
    chosen = sorted(paths)
    return ["--", *chosen] if sum(len(path) + 3 for path in chosen) <= MAX_PATHSPEC_CHARACTERS else ["--"]


@cache
def _program() -> str:
    if found := which("git"):
        return found
    raise PodmateError("git is not on PATH: install git 2.31 or newer.")
