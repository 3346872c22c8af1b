"""`podmate mcp`: the tools, wired to the repository around the current folder."""

from connectors.client import Client
from connectors.git.keys import as_text
from connectors.mcp.results import Cards, Working
from connectors.mcp.server import build
from connectors.mcp.tools import Seat, Tools
from podmate.agents.interventions import interventions
from podmate.agents.last_known import client_for
from podmate.agents.viewpoint import Viewpoints
from podmate.agents.working import working
from podmate.joined import joined


def serve() -> None:
    build(Tools(_Repository())).run("stdio")


class _Repository:
    def __init__(self) -> None:
        self._viewpoints = Viewpoints()

    def client(self) -> Client:
        return client_for(self._viewpoints.joined() or joined())

    def seat(self, checkout: str | None) -> Seat:
        view = self._viewpoints.of(checkout)
        here, root = view.joined or joined(), view.location.root
        return Seat(client_for(here), here.workspace(root), as_text(str(root)), view.caveat)

    def working(self, paths: list[str], checkout: str | None) -> Working:
        return working(self._viewpoints.of(checkout, tuple(paths)))

    def interventions(self, checkout: str | None) -> Cards:
        return interventions(self._viewpoints.of(checkout))
