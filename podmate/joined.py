"""The joined repository that a member's command is run in."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from connectors.client import Client
from connectors.git.repository import locate, superproject
from connectors.links import Link, Links, fingerprint, workspace_id
from connectors.outbox import Outbox
from podmate.settings import home_folder
from schemas.api import Membership
from schemas.errors import PodmateError

STOP_WATCHING = "Stop `podmate watch` for this repository first."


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

    def workspace(self, root: Path) -> str:
        """The id that this worktree has in its reports."""
        return workspace_id(self.links.machine(), root)

    def outbox(self) -> Outbox:
        return Outbox(self.folder, self.links.machine())

    @contextmanager
    def exclusively(self, refusal: str) -> Iterator[None]:
        """Only one process at a time may number and send this repository's reports."""
        try:
            lock = FileLock(self.folder / "watch.lock").acquire(blocking=False)
        except Timeout:
            raise PodmateError(refusal) from None
        with lock:
            yield

    def leave(self) -> None:
        """Withdraws the work. The token is revoked too, unless another repository on this device uses it."""
        token = self.link.membership.token
        if any(other != self.link and other.membership.token == token for other in self.links.all()):
            outbox = self.outbox()
            outbox.offer({})
            outbox.flush(self.client())
        else:
            self.client().sign_out()


def join_repository(common_dir: Path, server: str, code: str) -> Membership:
    links, invite = Links(home_folder()), fingerprint(code)
    # Whatever can fail here does so before the invite is spent.
    links.machine()
    earlier = links.find(common_dir)
    # A token goes to no address but the one that issued it.
    known = next((link.membership for link in links.all() if (link.invite, link.server) == (invite, server)), None)
    replaced = Joined(earlier, links) if earlier and earlier.membership != known else None
    with replaced.exclusively(STOP_WATCHING) if replaced else nullcontext():
        if known:
            Client(server, known.token).status()
        membership = known or Client(server).join(code, socket.gethostname())
        if replaced:
            # Or this checkout would collide with its own earlier work.
            with suppress(PodmateError):
                replaced.leave()
        links.save(Link(git_dir=str(common_dir), server=server, invite=invite, membership=membership))
    return membership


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
