"""The verdicts on this machine's pairs of work, as last heard, for the commands that read no log."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from connectors.files.home import fingerprint, repository_folder
from connectors.files.own_folder import home
from connectors.git.work.reader import Reader
from connectors.nearby.database import FILE_NAME
from connectors.nearby.verdicts import stored_verdicts
from schemas.codec import decode
from schemas.domain.tasks import Verdict
from schemas.domain.verdicts import Judged, Line
from schemas.errors import Undecodable


class KnownVerdicts:
    """Here a checkout goes by its folder, a ref by `ref:` and its name, and a pushed branch by `pushed:` and its."""

    def __init__(self, readers: Iterable[Reader]) -> None:
        self._folders = {repository_folder(Path(home()), reader.location.common_dir) for reader in readers}
        self.read: dict[str, list[str]] = {}
        """What each store held, once a verdict has been asked for."""

    def __call__(self, first: Line, second: Line) -> Verdict | None:
        return next((one.verdict for one in self._known if _is(one, first, second) or _is(one, second, first)), None)

    def keeps(self, first: Line, second: Line) -> bool:
        """Whether the plan is to keep the first, and drop the second."""
        return any(one.keeps_first and _is(one, first, second) for one in self._known)

    @cached_property
    def _known(self) -> list[Judged]:
        stores = (str(folder.absolute() / FILE_NAME) for folder in sorted(self._folders))
        self.read |= {store: stored_verdicts(store) for store in stores}
        return [one for lists in self.read.values() for one in _decoded(lists)]


def _decoded(lists: list[str]) -> list[Judged]:
    with suppress(Undecodable):
        return [one for text in lists for one in decode(text.encode(), list[Judged])]
    return []


def _is(judged: Judged, first: Line, second: Line) -> bool:
    return all(map(_is_line, judged.lines, (first, second)))


def _is_line(known: Line, line: Line) -> bool:
    """Most checks find no verdict, and so need not import what links need."""
    from connectors.gateway.links import Links, workspace_id

    name, branch = line
    workspace = known[0].rpartition("/")[2]
    if known[1] != branch:
        return False
    if name.startswith("ref:"):
        return branch is not None
    if name.startswith("pushed:"):
        return workspace == fingerprint(f"pushed {name.removeprefix('pushed:')}")
    return name == known[0] or workspace == workspace_id(Links(Path(home())).machine(), Path(name))
