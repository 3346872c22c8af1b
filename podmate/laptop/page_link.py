"""Turns an invite into a link that this machine's browser opens with no certificate warning.

Each pinned server gets one relay, as a process of its own, so the page outlives the command that opened it. It keeps
its port from run to run, since a browser keeps its sign-in by address.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from connectors.files.home import fingerprint, write_private
from connectors.gateway.addresses import Address, split_invite
from connectors.gateway.connection import connect, pin_of, pinned_certificate
from connectors.gateway.links import Link
from connectors.gateway.page_relay import HOST, PageRelay
from connectors.git.plumbing.command import NO_WINDOW
from podmate.settings import home_folder
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable

IDLE_SECONDS = 3600


class _Running(Struct, frozen=True):
    port: int
    pid: int


def browsable(invite: str, link: Link | None = None) -> str:
    """With the `link` that the invite was made through, the browser goes the way that the link does."""
    server, code, pin = split_invite(invite)
    if not pin:
        return invite
    server, certificate = (link.server, link.certificate) if link else (server, pinned_certificate(server, pin))
    return f"{_relay_for(server, certificate) if certificate else server}/join#{code}"


def behind_relay(address: Address) -> Address:
    """An invite that was copied from a relayed page names the relay, which will not always be there."""
    for folder in (home_folder() / "relays").glob("*"):
        with suppress(OSError, Undecodable):
            if address.server == _address(folder) and _is_running(folder):
                server, certificate = _server(folder)
                return Address(server, address.code, pin_of(certificate))
    return address


def _relay_for(server: str, certificate: str) -> str:
    # What would stop the relay is said here, where someone reads it.
    connect(server, certificate).close()
    folder = home_folder() / "relays" / fingerprint(server + certificate)
    write_private(folder / "server.json", encode((server, certificate)))
    with FileLock(folder / "starting.lock"):
        if not _is_running(folder):
            _start(folder)
        return _address(folder)


def _server(folder: Path) -> tuple[str, str]:
    return decode((folder / "server.json").read_bytes(), tuple[str, str])


def _port(folder: Path) -> int:
    return decode((folder / "running.json").read_bytes(), _Running).port


def _address(folder: Path) -> str:
    return f"http://{HOST}:{_port(folder)}"


def _is_running(folder: Path) -> bool:
    with suppress(Timeout), FileLock(folder / "running.lock").acquire(blocking=False):
        return False
    return True


def _start(folder: Path) -> None:
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            creationflags=NO_WINDOW,
        )
    assert process.stdout
    with process.stdout:
        if not process.stdout.readline():
            raise PodmateError(f"The page's relay did not start: {folder / 'log'} has the cause.")


def _listen(folder: Path) -> PageRelay:
    server, certificate = _server(folder)
    with suppress(OSError, Undecodable):
        return PageRelay(server, certificate, _port(folder))
    return PageRelay(server, certificate, 0)


def _serve(folder: Path) -> None:
    with FileLock(folder / "running.lock"), _listen(folder) as relay:
        write_private(folder / "running.json", encode(_Running(relay.server_address[1], os.getpid())))
        print("ready", flush=True)
        relay.serve_until_idle(IDLE_SECONDS)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
