"""The joined repository that a member's command is run in."""

from pathlib import Path
from typing import NamedTuple

from connectors.client import Client
from connectors.git.repository import locate, superproject
from connectors.links import Link, Links
from connectors.outbox import Outbox
from podmate.settings import home_folder
from schemas.errors import PodmateError


class Joined(NamedTuple):
    link: Link
    links: Links

    @property
    def common_dir(self) -> Path:
        return Path(self.link.git_dir)

    @property
    def folder(self) -> Path:
        return self.links.folder(self.common_dir)

    def client(self) -> Client:
        return Client(self.link.server, self.link.membership.token)

    def outbox(self) -> Outbox:
        return Outbox(self.folder, self.links.machine())

    def leave(self) -> None:
        """Withdraws the work. The token is revoked too, unless another repository on this device uses it."""
        token = self.link.membership.token
        if any(other != self.link and other.membership.token == token for other in self.links.all()):
            outbox = self.outbox()
            outbox.offer({})
            outbox.flush(self.client())
        else:
            self.client().sign_out()


def find_joined() -> Joined | None:
    """A submodule that is not joined itself belongs to the repository around it."""
    links = Links(home_folder())
    location = locate(Path.cwd())
    while (link := links.find(location.common_dir)) is None:
        if (outer := superproject(location)) is None:
            return None
        location = outer
    return Joined(link, links)


def joined() -> Joined:
    if found := find_joined():
        return found
    raise PodmateError(
        "This repository has not joined a pod: run `podmate join URL` with an invite from `podmate invite`."
    )
