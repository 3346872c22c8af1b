"""Finds a collision's sides among this machine's checkouts and branches, and opens them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from connectors.git.diff.listing import Source
from connectors.git.keyed_hashes import as_text
from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.repository import locate, worktrees
from connectors.git.work.parked import set_aside
from connectors.git.work.reader import Reader
from connectors.git.work.unpushed import local_main_of
from podmate.laptop.joined import Joined
from schemas.domain.collisions import Side
from schemas.errors import PodmateError

if TYPE_CHECKING:
    from podmate.laptop.here import Here


def own_worktrees(repository: "Here") -> dict[str, Path]:
    """By workspace."""
    return {f"{repository.member}/{repository.workspace(root)}": root for root in worktrees(repository.common_dir)}


class LocalSides:
    """Readers leave out what the member or the repository ignores, though nothing of theirs may be sent."""

    def __init__(self, repository: "Here") -> None:
        self._repository = repository
        self._readers: dict[tuple[Path, Source | None], Reader] = {}

    @cached_property
    def own(self) -> dict[str, Path]:
        return own_worktrees(self._repository)

    @cached_property
    def everywhere(self) -> dict[str, Path]:
        """With those of the member's other clones on this machine."""
        repository = self._repository
        found = dict[str, Path]()
        for link in repository.links.all() if isinstance(repository, Joined) else ():
            if link.membership.member == repository.member and Path(link.git_dir).is_dir():
                found |= own_worktrees(Joined(link, repository.links))
        return found | self.own

    def at(self, root: Path, source: Source | None = None) -> Reader:
        if (root, source) not in self._readers:
            location = locate(root)
            personal = PersonalFiles(self._repository.links.home, location.common_dir).read()
            self._readers[root, source] = Reader(location, self._repository.keyed, personal=personal, source=source)
        return self._readers[root, source]

    def of(self, side: Side, root: Path) -> Reader:
        """The work in that worktree, or what was set aside there if it has left the side's branch."""
        reader = self.at(root)
        if side.branch in (None, reader.checkout.branch):
            return reader
        sources = (source for _, source in set_aside(reader) if as_text(source.branch or "") == side.branch)
        return self.at(root, source) if (source := next(sources, None)) else reader

    def local_main(self, root: Path) -> Reader:
        if source := local_main_of(self.at(root)):
            return self.at(root, source)
        raise PodmateError("The local main branch has no unpushed commits any more: run `podmate status`.")

    def pushed(self, root: Path, name: str) -> Reader | None:
        """A remote-tracking branch, by its name with its remote's."""
        commit = self.at(root).git.commit(f"refs/remotes/{name}")
        return self.at(root, Source(name.partition("/")[2], commit, commit)) if commit else None
