"""The verdicts on this machine's pairs of work, as last heard, for the commands that read no log."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from connectors.files.home import fingerprint, repository_folder
from connectors.files.places import home
from connectors.gateway.links import Links, workspace_id
from connectors.git.work.reader import Reader
from connectors.nearby.database import FILE_NAME
from connectors.nearby.store import Nearby
from schemas.codec import convert
from schemas.domain.tasks import Verdict
from schemas.domain.verdicts import Judged, Line
from schemas.errors import Undecodable


class KnownVerdicts:
    """Here a checkout goes by its folder, a ref by `ref:` and its name, and a pushed branch by `pushed:` and its."""

    def __init__(self, readers: Iterable[Reader]) -> None:
        folders = {repository_folder(Path(home()), reader.location.common_dir) for reader in readers}
        self._known = [one for folder in sorted(folders) for one in _stored(folder)]

    def __call__(self, first: Line, second: Line) -> Verdict | None:
        return next((one.verdict for one in self._known if _is(one, first, second) or _is(one, second, first)), None)

    def keeps(self, first: Line, second: Line) -> bool:
        """Whether the plan is to keep the first, and drop the second."""
        return any(one.keeps_first and _is(one, first, second) for one in self._known)


def _stored(folder: Path) -> list[Judged]:
    with suppress(sqlite3.Error, OSError, Undecodable):
        if (folder / FILE_NAME).exists():
            with closing(Nearby(str(folder))) as nearby:
                return convert([*nearby.own_judged, *nearby.judged], list[Judged])
    return []


def _is(judged: Judged, first: Line, second: Line) -> bool:
    return all(map(_is_line, judged.lines, (first, second)))


def _is_line(known: Line, line: Line) -> bool:
    name, branch = line
    workspace = known[0].rpartition("/")[2]
    if known[1] != branch:
        return False
    if name.startswith("ref:"):
        return branch is not None
    if name.startswith("pushed:"):
        return workspace == fingerprint(f"pushed {name.removeprefix('pushed:')}")
    return name == known[0] or workspace == workspace_id(Links(Path(home())).machine(), Path(name))
