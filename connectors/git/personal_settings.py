"""One member's own settings for a repository, kept outside it: paths that are never sent, and chosen targets."""

import re
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import repository_folder, write_private
from connectors.git.repo_settings import checked_patterns
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable
from schemas.text import decode_text


class Personal(NamedTuple):
    """`ignore` holds each list apart, so that a `!` in one cannot undo another. `targets` is by `subject`."""

    ignore: tuple[tuple[str, ...], ...] = ()
    targets: tuple[tuple[str, str], ...] = ()

    def target_for(self, root: Path, branch: str | None) -> str | None:
        return dict(self.targets).get(subject(root, branch))


def subject(root: Path, branch: str | None) -> str:
    """A target is chosen for a branch, or for a worktree while it is on none."""
    return branch or f"worktree {root.as_posix()!a}"


class PersonalFiles:
    def __init__(self, home: Path, common_dir: Path) -> None:
        folder = repository_folder(home, common_dir)
        self.everywhere = home / "ignore"
        self.here = folder / "ignore"
        self._targets = folder / "targets.json"
        self.paths = self.everywhere, self.here, self._targets
        self._read: tuple[object, Personal] = None, Personal()

    def stamp(self) -> object:
        """Changes whenever one of the files does."""
        return tuple(map(_stamp, self.paths))

    def read(self) -> Personal:
        """Raises rather than guess: a broken list must not send the paths that it was meant to keep."""
        if (stamp := self.stamp()) != self._read[0]:
            lists = (patterns_in(path) for path in (self.everywhere, self.here))
            self._read = stamp, Personal(tuple(filter(None, lists)), self.targets())
        return self._read[1]

    def targets(self) -> tuple[tuple[str, str], ...]:
        return tuple(self._chosen().items())

    def choose_target(self, of: str, target: str | None) -> None:
        write_private(
            self._targets, encode({key: name for key, name in (self._chosen() | {of: target}).items() if name})
        )

    def _chosen(self) -> dict[str, str]:
        try:
            return decode(self._targets.read_bytes(), dict[str, str])
        except FileNotFoundError:
            return {}
        except Undecodable as error:
            raise PodmateError(f"{self._targets} is damaged ({error}): delete it, and choose targets again.") from None


def lines_in(path: Path) -> list[str]:
    try:
        return re.split("\r\n?|\n", decode_text(path.read_bytes()).rstrip())
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise PodmateError(f"{path} is not text: save it as UTF-8.") from None


def patterns_in(path: Path) -> tuple[str, ...]:
    lines = (line.strip() for line in lines_in(path))
    return checked_patterns([line for line in lines if line and not line.startswith("#")], str(path))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
