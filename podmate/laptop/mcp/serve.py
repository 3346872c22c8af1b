"""`podmate mcp`: the tools, wired to the repository around the current folder."""

from connectors.gateway.client import Client, Paused
from connectors.gateway.remote_pause import is_paused_there
from connectors.git.keyed_hashes import as_text
from connectors.mcp.results import Cards, Working
from connectors.mcp.server import build
from connectors.mcp.tools import Seat, Tools
from podmate.laptop.joined import Joined, joined
from podmate.laptop.mcp.checkout import Viewpoints
from podmate.laptop.mcp.list_interventions import interventions
from podmate.laptop.mcp.who_is_working import working
from podmate.laptop.nearby.last_known import client_for


def serve() -> None:
    build(Tools(_Repository())).run("stdio")


class _Repository:
    def __init__(self) -> None:
        self._viewpoints = Viewpoints()

    def client(self) -> Client:
        return client_for(self._viewpoints.joined() or joined())

    def sender(self) -> Client:
        return _unless_paused(self._viewpoints.joined() or joined())

    def seat(self, checkout: str | None) -> Seat:
        view = self._viewpoints.of(checkout)
        here = view.joined or joined()
        root = view.location.root
        return Seat(_unless_paused(here), here.workspace(root), as_text(str(root)), view.caveat)

    def working(self, paths: list[str], checkout: str | None) -> Working:
        return working(self._viewpoints.of(checkout, tuple(paths)))

    def interventions(self, checkout: str | None) -> Cards:
        return interventions(self._viewpoints.of(checkout))


def _unless_paused(here: Joined) -> Client:
    """An agent describes its work unasked, so a pause covers that too. It is not told how to end one."""
    if here.pause.holds_back() or is_paused_there(client_for(here)):
        raise Paused("The user has paused sharing, so nothing was sent or compared: say so once, and carry on.")
    return client_for(here)
