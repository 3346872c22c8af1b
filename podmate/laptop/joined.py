"""The joined repository that a member's command is run in."""

import hmac
import os
import socket
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock, Timeout
from msgspec.structs import replace

from connectors.files.home import fingerprint, link_file
from connectors.gateway.addresses import Address
from connectors.gateway.client import Client
from connectors.gateway.connection import pinned_certificate
from connectors.gateway.links import Link, Links, workspace_id
from connectors.gateway.outbox import Outbox
from connectors.gateway.pausing import Pause
from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.repository import locate, superproject
from connectors.moved_home import remember
from podmate.laptop.watch_lock import WatchLock
from podmate.settings import home_folder
from podmate.terminal import warn
from schemas.errors import PodmateError
from schemas.http.joining import Membership


class Joined(NamedTuple):
    link: Link
    links: Links

    @property
    def common_dir(self) -> Path:
        return Path(self.link.git_dir)

    @property
    def place(self) -> Path:
        """The repository, as its owner knows it."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir

    @property
    def folder(self) -> Path:
        return self.links.folder(self.common_dir)

    @property
    def member(self) -> str:
        return self.link.membership.member

    @property
    def keyed(self) -> Keyed:
        return Keyed(bytes.fromhex(self.link.membership.key))

    @property
    def lock(self) -> WatchLock:
        return WatchLock(self.folder)

    @property
    def pushed_log(self) -> Path:
        return self.folder / f"pushed-{self.link.membership.device}.db"

    @property
    def pause(self) -> Pause:
        return Pause(self.folder)

    @property
    def personal(self) -> PersonalFiles:
        return PersonalFiles(self.links.home, self.common_dir)

    def is_still_linked(self) -> bool:
        return self.links.find(self.common_dir) == self.link

    def is_unlinked(self) -> bool:
        """A link that is only damaged is still there."""
        return not os.path.lexists(link_file(self.links.home, self.common_dir))

    def client(self) -> Client:
        return Client(self.link.server, self.link.membership.token, self.link.certificate)

    def workspace(self, root: Path) -> str:
        """The id that this worktree has in its reports."""
        return workspace_id(self.links.machine(), root)

    def outbox(self) -> Outbox:
        return Outbox(self.folder, self.links.machine(), self.pause.holds_back, warn)

    def leave(self) -> None:
        """Withdraws the work and the screen. The token is revoked too, unless another repository here uses it."""
        token = self.link.membership.token
        if any(other.git_dir != self.link.git_dir and other.membership.token == token for other in self.links.all()):
            outbox = self.outbox()
            outbox.offer({})
            outbox.flush(self.client())
            self.client().stop_sharing()
        else:
            self.client().sign_out()


def join_repository(common_dir: Path, address: Address) -> Membership:
    server, code, pin = address
    certificate = pinned_certificate(server, pin)
    links = Links(home_folder())
    invite = fingerprint(code)
    # Whatever can fail here does so before the invite is spent.
    # Only this machine can repeat the request, and what it tells one server is of no use at another.
    secret = hmac.new(links.machine().encode(), f"{server} {code} {pin}".encode(), "sha256").hexdigest()
    earlier = links.find(common_dir)
    # A token goes to no server but the one that issued it.
    same = (one for one in links.all() if (one.invite, one.server, one.certificate) == (invite, server, certificate))
    known = next((link.membership for link in same), None)
    replaced = Joined(earlier, links) if earlier and earlier.membership != known else None
    lock = WatchLock(links.folder(common_dir))
    with lock.taken_over() if replaced else nullcontext():
        if known:
            Client(server, known.token, certificate).status()
        membership = known or Client(server, None, certificate).join(code, socket.gethostname(), secret)
        if replaced:
            # Or this checkout would collide with its own earlier work.
            with suppress(PodmateError):
                _moved_to_tls(replaced, server, certificate).leave()
        if earlier is None or replaced:
            # A pause is for the whole machine, and so for a repository that joins during it.
            pauses = [*(one.pause for one in all_joined()), *map(Pause, links.survey()[1])]
            Pause(links.folder(common_dir)).follow(next(filter(Pause.is_on, pauses), None))
        links.save(
            Link(git_dir=str(common_dir), server=server, invite=invite, membership=membership, certificate=certificate)
        )
    if earlier is None and lock.is_held():
        # It has run with no server, and joining is not yet consent to share.
        with lock.taken_over():
            pass
    remember()
    return membership


def _moved_to_tls(earlier: Joined, server: str, certificate: str) -> Joined:
    """If its server is this one, now with TLS, it no longer hears plain HTTP."""
    if earlier.link.server != server.replace("https:", "http:", 1):
        return earlier
    return earlier._replace(link=replace(earlier.link, server=server, certificate=certificate))


def find_joined(folder: Path | None = None) -> Joined | None:
    """A submodule that is not joined itself belongs to the repository around it."""
    links = Links(home_folder())
    location = locate(folder or Path.cwd())
    while (link := links.find(location.common_dir)) is None:
        if (outer := superproject(location)) is None:
            return None
        location = outer
    return Joined(link, links)


def all_joined() -> list[Joined]:
    links = Links(home_folder())
    return [Joined(link, links) for link in links.all()]


def all_lock(links: Links) -> BaseFileLock:
    """Held by `podmate watch --all`."""
    return FileLock(links.home / "watch-all.lock")


def is_watching_all() -> bool:
    with suppress(Timeout), all_lock(Links(home_folder())).acquire(blocking=False):
        return False
    return True


def joined() -> Joined:
    if found := find_joined():
        return found
    raise PodmateError(
        "This repository has not joined a pod: run `podmate join URL` with an invite from `podmate invite`."
    )
