"""The worktrees of one repository, and what can be read once for all of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from connectors.git.history.default_branch import as_recorded
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import (
    Location,
    common_dir_around,
    list_worktrees,
    locate,
    locate_beside,
    unfound_beside,
)
from schemas.errors import PodmateError


class Checkouts(NamedTuple):
    """`here` is one of them, if that is known. Without `common`, each reads its own settings and branches."""

    roots: list[Path]
    here: Location | None = None
    common: Common | None = None
    unfound: tuple[str, ...] = ()
    """A sentence for each worktree that git has, but whose folder is not known."""

    @classmethod
    def named(cls, paths: Iterable[Path]) -> "Checkouts":
        """Checkouts of any repositories."""
        return cls(list(dict.fromkeys(locate(path).root for path in paths)))

    @classmethod
    def around(cls, folder: Path) -> "Checkouts":
        try:
            here = locate(folder)
        except PodmateError:
            # A bare repository is no checkout itself, but may have some.
            if (bare := common_dir_around(folder)) and (found := list_worktrees(bare)).roots:
                return cls.read(found.roots, None)._replace(unfound=found.unfound)
            raise
        return cls.read(list(dict.fromkeys([*list_worktrees(here.common_dir).roots, here.root])), here)

    @classmethod
    def read(cls, roots: list[Path], here: Location | None) -> "Checkouts":
        unfound = unfound_beside(here) if here else ()
        try:
            common = Common.read(roots[0])
        except PodmateError:
            # A broken worktree fails again when it is read, and does not stop the others.
            return cls(roots, here, None, unfound)
        if not common.suits_every_worktree:
            return cls(roots, here, None, unfound)
        if here:
            _read_chains(here, roots, common)
        return cls(roots, here, common, unfound)

    def locate(self, root: Path) -> Location:
        return locate_beside(self.here, root) if self.here else locate(root)


def _read_chains(here: Location, roots: list[Path], common: Common) -> None:
    """Most worktrees are a few commits on from the default branch. Any that is not asks for itself later."""
    settings, refs = common
    heads = {refs.checked_out[root] for root in roots if root in refs.checked_out}
    if name := as_recorded(refs, settings):
        tip = refs.tips[refs.copies(name)[0]]
        if len(heads - {tip}) > 1:
            refs.chains.read(Git(here.root), heads, tip)
