"""A repository's branches and settings at one moment, which its worktrees have in common."""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from connectors.git import repository
from connectors.git.chains import Chains
from connectors.git.command import Git


class Refs:
    def __init__(self, git: Git, config: dict[str, str]) -> None:
        remotes = [
            key[len("remote.") : -len(".url")] for key in config if key.startswith("remote.") and key.endswith(".url")
        ]
        # Other remotes are teammates' forks and deployment targets, unless they are all there is.
        self.remotes = [name for name in ("upstream", "origin") if name in remotes] or remotes
        self.tips: dict[str, str] = {}
        self.defaults: list[str] = []
        self.chains = Chains()
        self._unmerged: dict[str, set[str]] = {}
        self._asking = Lock()
        places = ["refs/heads", *(f"refs/remotes/{remote}" for remote in self.remotes)]
        links = {}
        for line in git.lines("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *places):
            ref, tip, target = line.split(" ")
            if target:
                links[ref] = target
            else:
                self.tips[ref] = tip
        for prefix in (f"refs/remotes/{remote}/" for remote in self.remotes):
            if prefix + "HEAD" in links:
                self.defaults.append(links[prefix + "HEAD"].removeprefix(prefix))

    def names(self, prefix: str) -> list[str]:
        return [ref.removeprefix(prefix) for ref in self.tips if ref.startswith(prefix)]

    def remote_names(self) -> list[str]:
        return [name for remote in self.remotes for name in self.names(f"refs/remotes/{remote}/")]

    def copies(self, name: str) -> list[str]:
        remote = [ref for remote in self.remotes if (ref := f"refs/remotes/{remote}/{name}") in self.tips]
        return remote or [f"refs/heads/{name}"]

    def not_merged_into(self, git: Git, ref: str) -> set[str]:
        """Asked once, for all the worktrees that are being read side by side."""
        with self._asking:
            if ref not in self._unmerged:
                asked = ("--format=%(refname)", "--no-merged", self.tips[ref], "refs/heads", "refs/remotes")
                self._unmerged[ref] = set(git.lines("for-each-ref", *asked))
            return self._unmerged[ref]

    def has(self, name: str) -> bool:
        return self.copies(name)[0] in self.tips

    def bare(self, name: str) -> str:
        """A branch's name without `refs/heads/`, or its remote's."""
        name = name.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        remote, _, rest = name.partition("/")
        return rest if rest and remote in self.remotes else name

    def checked_out(self, git_dir: Path) -> str | None:
        """The ref of a worktree's branch, in the usual case that needs no process."""
        with suppress(OSError, UnicodeError):
            if (ref := (git_dir / "HEAD").read_text("utf-8").strip().removeprefix("ref: ")) in self.tips:
                return ref
        return None

    def head(self, git: Git, git_dir: Path) -> tuple[str | None, str | None]:
        """The commit, which an unborn branch lacks, and the branch, which a detached HEAD lacks."""
        if ref := self.checked_out(git_dir):
            return self.tips[ref], ref.removeprefix("refs/heads/")
        names = git.lines("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))
        return git.commit("HEAD"), names[0].removeprefix("refs/heads/") if names else None


class Common(NamedTuple):
    settings: dict[str, str]
    refs: Refs

    @classmethod
    def read(cls, root: Path) -> "Common":
        git = Git(root)
        settings = repository.settings(git)
        return cls(settings, Refs(git, settings))

    @property
    def suits_every_worktree(self) -> bool:
        return not any(name.startswith(("extensions.worktreeconfig", "includeif.")) for name in self.settings)
