"""`podmate mcp`: the tools, wired to the repository around the current folder."""

from pathlib import Path

from connectors.gateway.client import Paused
from connectors.gateway.interface import PodClient
from connectors.gateway.links import Links
from connectors.gateway.remote_pause import is_paused_there
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.repository import locate
from connectors.mcp.change_results import Changes
from connectors.mcp.results import Cards, Order, Working
from connectors.mcp.server import build
from connectors.mcp.tools import Seat, Tools
from podmate.laptop.diffs.changes import changes
from podmate.laptop.here import client_of
from podmate.laptop.joined import Joined
from podmate.laptop.mcp.checkout import Viewpoints
from podmate.laptop.mcp.list_interventions import interventions
from podmate.laptop.mcp.merge_order import merge_order
from podmate.laptop.mcp.who_is_working import working
from podmate.laptop.nearby.last_known import client_for
from podmate.laptop.serverless.solo import Solo
from podmate.settings import home_folder


def serve() -> None:
    build(Tools(_Repository())).run("stdio")


class _Repository:
    def __init__(self) -> None:
        self._viewpoints = Viewpoints()
        self._solos: dict[Path, Solo] = {}

    def client(self) -> PodClient:
        return self._client(self._viewpoints.joined())

    def sender(self) -> PodClient:
        return self._client(_unless_paused(self._viewpoints.joined()))

    def seat(self, checkout: str | None) -> Seat:
        view = self._viewpoints.of(checkout)
        root = view.location.root
        workspace = (view.joined or self._solo()).workspace(root)
        return Seat(self._client(_unless_paused(view.joined)), workspace, as_text(str(root)), view.caveat)

    def working(self, paths: list[str], checkout: str | None) -> Working:
        return working(self._viewpoints.of(checkout, tuple(paths)))

    def interventions(self, checkout: str | None) -> Cards:
        view = self._viewpoints.of(checkout)
        return interventions(view, lambda: self._client(view.joined), (view.joined or self._solo()).workspace)

    def order(self, refs: list[str]) -> Order:
        return merge_order(self._viewpoints.of(None), refs)

    def change(self, what: str | None, merged: bool, checkout: str | None) -> Changes:
        view = self._viewpoints.of(checkout, (what,) if what else ())
        root = view.location.root
        found = changes(view.joined or self._solo(), root, root, next(iter(view.paths), None), merged, whole=False)
        shown = [(one.who, one.path, one.lines, one.note) for one in found.shown]
        return Changes.of(shown, found.problems, as_text(str(root)), view.caveat)

    def _client(self, joined: Joined | None) -> PodClient:
        if joined is None:
            return self._solo().pod_client()
        return client_of(joined) if joined.pushed_log.exists() else client_for(joined)

    def _solo(self) -> Solo:
        """Kept, so that each call folds only what is new in the log."""
        common_dir = locate(Path.cwd()).common_dir
        return self._solos.setdefault(common_dir, Solo(common_dir, Links(home_folder())))


def _unless_paused(joined: Joined | None) -> Joined | None:
    """A coding agent describes its work unasked, so a pause covers that too. It is not told how to end one."""
    if joined and (joined.pause.holds_back() or is_paused_there(client_for(joined))):
        raise Paused("The user has paused sharing, so nothing was sent or compared: say so once, and carry on.")
    return joined
