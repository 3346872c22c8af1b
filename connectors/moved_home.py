"""Finds Podmate's folder again for a process that has lost the variables that moved it.

Codex starts an MCP server with little more than HOME and PATH. So wherever the variables are set, they are noted in a
file that HOME alone leads to.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from connectors.files.full_disk import temporary_folder
from connectors.files.home import link_file, repository_folder, write_private
from connectors.files.own_folder import home
from connectors.git.plumbing.repository import Location, locate, superproject
from schemas import environment
from schemas.codec import decode
from schemas.errors import Undecodable

VARIABLES = (environment.HOME.name, "XDG_CONFIG_HOME")
MOST_KEPT = 20


def remember() -> None:
    """A throw-away folder, such as the demo's, leaves no trace in a home that lasts."""
    given = {name: os.path.abspath(os.path.expanduser(value)) for name in VARIABLES if (value := os.environ.get(name))}
    folder = Path(home()).resolve()
    temporary = Path(temporary_folder()).resolve()
    with suppress(OSError, RuntimeError):
        if not given or (folder.is_relative_to(temporary) and not _notes().resolve().is_relative_to(temporary)):
            return
        known = _read()
        now = {key: value for key, value in known.items() if os.path.isdir(key) and key != str(folder)}
        now = dict([(str(folder), given), *now.items()][:MOST_KEPT])
        if now != known:
            write_private(_notes(), json.dumps(now).encode())


def recall(folder: Path) -> None:
    """Sets the variables under which the repository around this folder joined, or else chose a target."""
    if any(map(os.environ.get, VARIABLES)) or not (known := _read()):
        return
    location: Location | None = locate(folder)
    common_dirs = []
    while location:
        common_dirs.append(location.common_dir)
        location = superproject(location)
    homes = {home(): dict[str, str]()} | known
    joined = (key for common_dir in common_dirs for key in homes if link_file(Path(key), common_dir).exists())
    used = (key for key in known if (repository_folder(Path(key), common_dirs[0]) / "targets.json").exists())
    if found := next(joined, None) or next(used, None):
        os.environ.update({name: value for name, value in homes[found].items() if name in VARIABLES})


def _notes() -> Path:
    return Path.home() / ".config" / "podmate" / "moved.json"


def _read() -> dict[str, dict[str, str]]:
    with suppress(OSError, RuntimeError, Undecodable):
        return decode(_notes().read_bytes(), dict[str, dict[str, str]])
    return {}
