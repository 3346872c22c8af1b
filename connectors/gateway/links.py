"""Which repositories on this machine are joined to a pod, and with what token.

All of it lives in the user's own configuration folder. Nothing is written to a checkout, so no token can be
committed, copied with the folder or built into an image.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from connectors.files.home import fingerprint, link_file, repository_folder, write_private
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable
from schemas.http.joining import Membership


class Link(Struct, frozen=True, kw_only=True):
    """`invite` is the hash of the invite that was used, which joins further repositories from this device.

    `certificate` is the server's own, as PEM, if the invite pinned it.
    """

    v: int = 1
    git_dir: str
    server: str
    invite: str
    membership: Membership
    certificate: str = ""


def workspace_id(machine: str, root: Path) -> str:
    return fingerprint(f"{machine}:{root}")


def _damaged(path: Path, cause: object) -> str:
    return f"{path} is damaged ({cause}): delete it and run `podmate join` again."


def _read(path: Path) -> Link | None:
    try:
        return decode(path.read_bytes(), Link)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Undecodable as error:
        raise PodmateError(_damaged(path, error)) from None
    except OSError as error:
        raise PodmateError(
            f"Cannot read {path} ({error.strerror}): mend that, or delete it and run `podmate join` again."
        ) from None


class Links:
    def __init__(self, home: Path) -> None:
        self.home = home

    def folder(self, common_dir: Path) -> Path:
        """Holds a repository's link and its sidecar's memory."""
        return repository_folder(self.home, common_dir)

    def find(self, common_dir: Path) -> Link | None:
        return _read(link_file(self.home, common_dir))

    def survey(self) -> tuple[list[Link], dict[Path, str]]:
        """Every link, and by its folder the trouble with each that cannot be read. Nothing is passed over."""
        try:
            folders = sorted((self.home / "repositories").iterdir())
        except FileNotFoundError:
            folders = []
        linked = list[Link]()
        damaged = dict[Path, str]()
        for folder in folders:
            try:
                link = _read(folder / "link.json")
            except PodmateError as error:
                damaged[folder] = str(error)
                continue
            if link and self.folder(Path(link.git_dir)) != folder:
                damaged[folder] = _damaged(folder / "link.json", "it names another repository")
            elif link:
                linked.append(link)
        return linked, damaged

    def all(self) -> Iterator[Link]:
        """Those that can be read."""
        with suppress(OSError):
            yield from self.survey()[0]

    def save(self, link: Link) -> None:
        write_private(link_file(self.home, Path(link.git_dir)), encode(link))

    def remove(self, link: Link) -> None:
        link_file(self.home, Path(link.git_dir)).unlink(missing_ok=True)

    def machine(self) -> str:
        """A random name for this machine, which keeps its workspace ids apart from another's and hides its paths."""
        path = self.home / "machine"
        if not path.exists():
            write_private(path, secrets.token_hex(16).encode())
        return path.read_text()
