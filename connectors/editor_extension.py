"""Installs Podmate's extension in VS Code and the editors built on it, through each one's own command line."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from connectors.git.plumbing.command import NO_WINDOW
from connectors.nearby.quoting import inert
from schemas.errors import PodmateError

ID = "podmate.podmate"
PATIENCE_SECONDS = 120

TITLES = {
    "code": "VS Code",
    "code-insiders": "VS Code Insiders",
    "cursor": "Cursor",
    "codium": "VSCodium",
    "code-server": "code-server",
}
"""By program."""


def editors_here() -> dict[str, str]:
    """Each program's path."""
    return {name: path for name in TITLES if (path := shutil.which(name))}


def installed_version(program: str) -> str | None:
    listed = (line.strip().partition("@") for line in _run(program, "--list-extensions", "--show-versions").split("\n"))
    return next((version for name, _, version in listed if name == ID), None)


def install(program: str, package: Path, command: Sequence[str]) -> None:
    """The extension gets a note of the command, since the editor's PATH may not lead to it."""
    if not package.exists():
        raise PodmateError(f"{package} is missing: install Podmate again, or run `make vsix` in its clone.")
    with TemporaryDirectory() as folder:
        copy = shutil.copy(package, folder)
        with ZipFile(copy, "a") as archive:
            archive.writestr("extension/command.json", json.dumps([*command]))
        _run(program, "--install-extension", copy, "--force")


def uninstall(program: str) -> None:
    """The editor may have been removed since."""
    if Path(program).exists() and installed_version(program):
        _run(program, "--uninstall-extension", ID)


def _run(program: str, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
            creationflags=NO_WINDOW,
        )
    except subprocess.TimeoutExpired:
        raise PodmateError(f"`{program} {arguments[0]}` did not end in {PATIENCE_SECONDS} seconds.") from None
    if done.returncode:
        raise PodmateError(f"`{program} {arguments[0]}` failed: {inert((done.stderr or done.stdout).strip(), 300)}")
    return done.stdout
