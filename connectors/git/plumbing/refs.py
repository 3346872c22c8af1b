"""A repository's branches and settings at one moment, which its worktrees have in common."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

from connectors.git.plumbing import repository
from connectors.git.plumbing.chains import Chains
from connectors.git.plumbing.command import Git

T = TypeVar("T")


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
        self.checked_out: dict[Path, str] = {}
        """The commit of each worktree that is on a branch."""
        self.in_worktrees = set[str]()
        """Those branches."""
        self._answers: dict[object, Any] = {}
        self._asking: dict[object, Lock] = {}
        places = ["refs/heads", *(f"refs/remotes/{remote}" for remote in self.remotes)]
        links = {}
        shown = "--format=%(refname) %(objectname) %(symref) %(worktreepath)%00"
        for row in git.fields("for-each-ref", shown, *places):
            ref, tip, target, worktree = row.lstrip("\n").split(" ", 3)
            if worktree:
                self.checked_out[Path(worktree).resolve()] = tip
                self.in_worktrees.add(ref.removeprefix("refs/heads/"))
            if target:
                links[ref] = target
            else:
                self.tips[ref] = tip
        for prefix in (f"refs/remotes/{remote}/" for remote in self.remotes):
            if prefix + "HEAD" in links:
                self.defaults.append(links[prefix + "HEAD"].removeprefix(prefix))

    def names(self, prefix: str) -> tuple[str, ...]:
        return self.once(prefix, lambda: tuple(ref[len(prefix) :] for ref in self.tips if ref.startswith(prefix)))

    def remote_names(self) -> tuple[str, ...]:
        return tuple(chain.from_iterable(self.names(f"refs/remotes/{remote}/") for remote in self.remotes))

    def copies(self, name: str) -> list[str]:
        remote = [ref for remote in self.remotes if (ref := f"refs/remotes/{remote}/{name}") in self.tips]
        return remote or [f"refs/heads/{name}"]

    def is_on_a_remote(self, name: str, commit: str | None) -> bool:
        return any(self.tips.get(f"refs/remotes/{remote}/{name}") == commit for remote in self.remotes)

    def once(self, question: object, ask: Callable[[], T]) -> T:
        """Asked once, for all the worktrees that are being read side by side."""
        with self._asking.setdefault(question, Lock()):
            if question not in self._answers:
                self._answers[question] = ask()
            return cast(T, self._answers[question])

    def not_merged_into(self, git: Git, ref: str) -> set[str]:
        asked = ("--format=%(refname)", "--no-merged", self.tips[ref], "refs/heads", "refs/remotes")
        return self.once(("not merged", ref), lambda: set(git.lines("for-each-ref", *asked)))

    def has(self, name: str) -> bool:
        return self.copies(name)[0] in self.tips

    def bare(self, name: str) -> str:
        """A branch's name without `refs/heads/`, or its remote's."""
        name = name.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        remote, _, rest = name.partition("/")
        return rest if rest and remote in self.remotes else name


class Common(NamedTuple):
    settings: dict[str, str]
    refs: Refs

    @classmethod
    def read(cls, root: Path) -> "Common":
        return cls.through(Git(root))

    @classmethod
    def through(cls, git: Git) -> "Common":
        settings = repository.settings(git)
        return cls(settings, Refs(git, settings))

    @property
    def suits_every_worktree(self) -> bool:
        return not any(name.startswith(("extensions.worktreeconfig", "includeif.")) for name in self.settings)
