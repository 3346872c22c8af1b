"""Finds a repository and its worktrees, and tells which repository it is."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from platform import node
from typing import NamedTuple

from connectors.files.home import repository_folder, write_private
from connectors.files.main_worktree import REMEMBERED, is_bare, is_main, known_main_worktree, main_worktree
from connectors.files.own_folder import home
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.plumbing.command import Git, GitFailed
from schemas.domain.work import Repo
from schemas.errors import PodmateError

_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:[^@/]*@)?([^:/]*)(?::\d+(?=/))?[:/]+(.*?)(?:\.git)?/*", re.IGNORECASE)


class Location(NamedTuple):
    """A worktree's folder, its own git folder, and the one that all worktrees of the repository share."""

    root: Path
    git_dir: Path
    common_dir: Path
    object_format: str


def locate(folder: Path) -> Location:
    """The worktree that holds a folder."""
    if not folder.is_dir():
        raise PodmateError(f"{folder} is not a folder: give the path of a git checkout.")
    asked = ("--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
    try:
        found = Git(folder).lines("rev-parse", "--path-format=absolute", *asked)
    except GitFailed as error:
        if any(cause in str(error) for cause in ("not a git repository", "work tree", "use bare repository")):
            raise PodmateError(f"{folder.resolve()} is not inside a git checkout: go to one and try again.") from None
        raise
    if len(found) != len(asked):
        raise PodmateError("This git is too old, or the checkout's path holds a line break: use git 2.31 or newer.")
    root, git_dir, common_dir, object_format = found
    location = Location(Path(root).resolve(), Path(git_dir).resolve(), Path(common_dir).resolve(), object_format)
    if location.git_dir == location.common_dir:
        _remember_main(location.common_dir, location.root)
    return location


def locate_beside(known: Location, root: Path) -> Location:
    """Another worktree of the same repository. The usual kind needs no process."""
    if root == known.root:
        return known
    with suppress(OSError):
        git_dir = (root / os.fsdecode((root / ".git").read_bytes()).strip().removeprefix("gitdir: ")).resolve()
        if git_dir.parent == known.common_dir / "worktrees" and git_dir.is_dir():
            return known._replace(root=root, git_dir=git_dir)
    return locate(root)


def git_in(folder: Path, blanked: Iterable[str] = ()) -> Git:
    """For a folder that may be a git folder, and was asked for: `safe.bareRepository` guards against stumbling on one.

    `--git-dir` would do too, but it also skips git's check of who owns the repository.
    """
    git = Git(folder, blanked)
    git.prefix += ["-c", "safe.bareRepository=all"]
    return git


def common_dir_around(folder: Path) -> Path | None:
    """The git folder of the repository at or above this folder, which may be bare."""
    found = git_in(folder).lines("rev-parse", "--path-format=absolute", "--git-common-dir", ok=(0, 128))
    return Path(found[0]).resolve() if found else None


def locate_any(folder: Path) -> Location:
    """A bare repository will do, as its own root."""
    try:
        return locate(folder)
    except PodmateError:
        if (bare := common_dir_around(folder)) is None:
            raise
        return Location(bare, bare, bare, git_in(bare).lines("rev-parse", "--show-object-format")[0])


def git_at(location: Location, blanked: Iterable[str] = ()) -> Git:
    return (git_in if location.root == location.git_dir else Git)(location.root, blanked)


def superproject(location: Location) -> Location | None:
    found = Git(location.root).lines("rev-parse", "--show-superproject-working-tree")
    return locate(Path(found[0])) if found else None


class Worktrees(NamedTuple):
    """The folders that exist now, the main one first. `unfound` says so if the main one is not among them."""

    roots: list[Path]
    unfound: tuple[str, ...]


def list_worktrees(common_dir: Path) -> Worktrees:
    git = git_in(common_dir)
    first, *others = "\n".join(git.lines("worktree", "list", "--porcelain")).split("\n\n")
    listed = (Path(block.partition("\n")[0].removeprefix("worktree ")) for block in others if block)
    linked = [folder.resolve() for folder in listed if (folder / ".git").exists()]
    if "bare" in first.split("\n"):
        return Worktrees(linked, ())
    # Git only guesses the main worktree, from the name of the git folder.
    if main := main_worktree(str(common_dir), [*map(str, linked)], str(_memory(common_dir))) or _configured(git):
        _remember_main(common_dir, Path(main))
        return Worktrees([Path(main), *linked], ())
    problem = (
        f"The main worktree of {common_dir} was not compared, since git does not record where it is: "
        "run `podmate check` in it once, or set core.bare to true if it is gone."
    )
    return Worktrees(linked, (problem,))


def worktrees(common_dir: Path) -> list[Path]:
    return list_worktrees(common_dir).roots


def unfound_beside(here: Location) -> tuple[str, ...]:
    """As `list_worktrees` would say. The usual layouts need no process."""
    common_dir = str(here.common_dir)
    is_known = here.git_dir == here.common_dir or known_main_worktree(common_dir, str(_memory(here.common_dir)))
    return () if is_known or is_bare(common_dir) else list_worktrees(here.common_dir).unfound


def _configured(git: Git) -> str | None:
    """`core.worktree`, however it is quoted or included."""
    named = (str((git.folder / path).resolve()) for path in git.lines("config", "core.worktree", ok=(0, 1)))
    return next((folder for folder in named if is_main(folder, str(git.folder))), None)


def _memory(common_dir: Path) -> Path:
    return repository_folder(Path(home()), common_dir)


def _remember_main(common_dir: Path, root: Path) -> None:
    """Only one that lies apart from its git folder, and never in place of one that is still there."""
    if common_dir != root / ".git" and is_main(str(root), str(common_dir)):
        memory = _memory(common_dir)
        if known_main_worktree(str(common_dir), str(memory)) is None:
            with suppress(OSError):
                write_private(memory / REMEMBERED, os.fsencode(root))


def settings(git: Git) -> dict[str, str]:
    return {name: value for name, _, value in (field.partition("\n") for field in git.fields("config", "-z", "-l"))}


def filter_drivers(config: dict[str, str]) -> set[str]:
    return {name[len("filter.") :].rpartition(".")[0] for name in config if name.startswith("filter.")}


def root_commit(git: Git, location: Location, commit: str) -> str | None:
    """None in a shallow clone, whose oldest commit is not where the repository began."""
    oldest = git.lines("rev-list", "--max-parents=0", "--first-parent", commit, "--")[0]
    with suppress(FileNotFoundError):
        if oldest in (location.common_dir / "shallow").read_text() and b"\nparent " in _header(git, oldest):
            return None
    return oldest


def identify(location: Location, config: dict[str, str], root: str | None, keyed: Keyed) -> Repo:
    """The root commit ties together forks and copies. Addresses cover shallow and empty clones, which have none."""
    remotes = [config[key] for key in ("remote.upstream.url", "remote.origin.url") if key in config]
    remotes = remotes or [url for key, url in config.items() if key.startswith("remote.") and key.endswith(".url")][:1]
    addresses = [_address(url, location.root) for url in remotes] + [_address(str(location.common_dir), location.root)]
    # The last address is this folder, for its own worktrees and the clones made from it.
    marks = ([keyed("root", root)] if root else []) + [keyed("address", address) for address in addresses]
    return Repo(as_text(addresses[0].rpartition("/")[2])[:255], tuple(dict.fromkeys(marks)))


def _header(git: Git, commit: str) -> bytes:
    return git.run("cat-file", "commit", commit).partition(b"\n\n")[0]


def _address(url: str, root: Path) -> str:
    """One spelling for a repository's ssh, https and scp-style addresses, with no user name or password."""
    local = url.startswith(("file://", "/", ".")) or ":" not in url or Path(url).is_absolute()
    if not local and (match := _ADDRESS.fullmatch(url)):
        return f"{match[1]}/{match[2]}".lower()
    path = (root / url.removeprefix("file://")).resolve().as_posix()
    # Two machines can have unrelated repositories at one path.
    return f"{node()}:{path.removesuffix('.git').rstrip('/')}"
