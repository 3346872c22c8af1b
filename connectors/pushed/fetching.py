"""The one thing that changes a repository: a fetch, when its user asks for that."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from connectors.files.home import write_private
from connectors.git.plumbing.command import NO_WINDOW, users_environment
from schemas.errors import PodmateError

BACKGROUND_SECONDS = 300
STAMP = "fetched"
# A fetch in between would make the user's own `git pull` merge the wrong FETCH_HEAD.
_FETCH = ("fetch", "--all", "--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


def fetch(root: Path, folder: Path, in_background: bool) -> None:
    """In the background it has no terminal, so neither git nor ssh can ask for a password."""
    settings = ("-c", "credential.interactive=false", "-c", "core.askPass=") if in_background else ()
    try:
        done = subprocess.run(
            ["git", *settings, *_FETCH],
            cwd=root,
            env=users_environment() | (_NEVER_ASK if in_background else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=in_background,
            timeout=BACKGROUND_SECONDS if in_background else None,
            creationflags=NO_WINDOW if in_background else 0,
        )
    except subprocess.TimeoutExpired:
        raise PodmateError(f"`git fetch` did not finish in {BACKGROUND_SECONDS} seconds.") from None
    if done.returncode:
        lines = os.fsdecode(done.stderr).strip().splitlines() or [f"exit code {done.returncode}"]
        raise PodmateError(f"`git fetch` failed: {lines[0].removeprefix('fatal: ').rstrip('.')}.")
    with suppress(OSError):
        write_private(folder / STAMP, str(time.time()).encode())


def fetched_at(folder: Path) -> float:
    """When Podmate last fetched, or 0. Git keeps no record of a fetch that brought nothing and left FETCH_HEAD."""
    with suppress(OSError):
        return (folder / STAMP).stat().st_mtime
    return 0
