"""What the words after `podmate check` or `podmate order` name: folders, refs or both."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location, git_at, locate, locate_any
from connectors.git.work.worktrees import Checkouts
from schemas.errors import PodmateError


class Ref(NamedTuple):
    """`full` is empty for a commit that was not named by a ref."""

    name: str
    full: str
    commit: str


class Named(NamedTuple):
    """The `refs` are those of the repository at `home`."""

    checkouts: Checkouts
    refs: tuple[Ref, ...] = ()
    home: Location | None = None


def named(words: Sequence[str], folder: Path, alone: bool = False) -> Named:
    """With no words, the worktrees around `folder`. A single ref gets the checkout there too, unless `alone`."""
    if not words:
        return Named(Checkouts.around(folder))
    home = None
    folders = list[Path]()
    refs = list[Ref]()
    for word in dict.fromkeys(words):
        if not (folder / word / ".git").exists():
            with suppress(PodmateError):
                home = home or locate_any(folder)
            if ref := home and _ref(home, word):
                refs.append(ref)
                continue
            if not (folder / word).is_dir():
                raise PodmateError(f"{word} is not a folder, nor a branch or commit here: fetch it, or check the name.")
        folders.append(folder / word)
    if not (refs and home):
        one = locate(folders[0])
        return Named(Checkouts.named(folders) if folders[1:] else Checkouts.read([one.root], one)._replace(unfound=()))
    if folders:
        return Named(Checkouts.named(folders), tuple(refs), home)
    roots = [home.root] if len(refs) == 1 and not alone and home.root != home.git_dir else []
    return Named(Checkouts(roots, home, Common.through(git_at(home))), tuple(refs), home)


def _ref(home: Location, word: str) -> Ref | None:
    git = git_at(home)
    if word.startswith(("-", "^")) or not word.strip("./") or (commit := git.commit(word)) is None:
        return None
    full = git.lines("rev-parse", "--verify", "--quiet", "--symbolic-full-name", word, ok=(0, 1))
    return Ref(word, "".join(full), commit)
