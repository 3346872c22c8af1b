"""Which repositories on this machine are joined to a pod, and with what token.

All of it lives in the user's own configuration folder. Nothing is written to a checkout, so no token can be
committed, copied with the folder or built into an image.
"""

import os
import secrets
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from schemas.api import Membership
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable

REPLACE_TRIES = 25


class Link(Struct, frozen=True, kw_only=True):
    """`invite` is the hash of the invite that was used, which joins further repositories from this device."""

    v: int = 1
    git_dir: str
    server: str
    invite: str
    membership: Membership


def fingerprint(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:16]


def workspace_id(machine: str, root: Path) -> str:
    return fingerprint(f"{machine}:{root}")


def write_private(path: Path, data: bytes) -> None:
    """Replace a file in one step, readable by its owner alone."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(data)
    for _ in range(REPLACE_TRIES):
        # Windows refuses while another process, such as a virus scanner, has the file open.
        with suppress(PermissionError):
            return os.replace(draft.name, path)
        time.sleep(0.02)
    return os.replace(draft.name, path)


class Links:
    def __init__(self, home: Path) -> None:
        self.home = home

    def folder(self, common_dir: Path) -> Path:
        """Holds a repository's link and its sidecar's memory."""
        return self.home / "repositories" / fingerprint(str(common_dir))

    def find(self, common_dir: Path) -> Link | None:
        path = self.folder(common_dir) / "link.json"
        try:
            return decode(path.read_bytes(), Link)
        except FileNotFoundError:
            return None
        except Undecodable as error:
            raise PodmateError(f"{path} is damaged ({error}): delete it and run `podmate join` again.") from None

    def all(self) -> Iterator[Link]:
        for path in sorted(self.home.glob("repositories/*/link.json")):
            with suppress(OSError, Undecodable):
                yield decode(path.read_bytes(), Link)

    def save(self, link: Link) -> None:
        write_private(self.folder(Path(link.git_dir)) / "link.json", encode(link))

    def remove(self, link: Link) -> None:
        (self.folder(Path(link.git_dir)) / "link.json").unlink(missing_ok=True)

    def machine(self) -> str:
        """A random name for this machine, which keeps its workspace ids apart from another's and hides its paths."""
        path = self.home / "machine"
        if not path.exists():
            write_private(path, secrets.token_hex(16).encode())
        return path.read_text()
