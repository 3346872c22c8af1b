"""Opens a reader for each checkout and ref that is to be compared."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from connectors.files.own_folder import home
from connectors.git.diff.listing import Source
from connectors.git.history.mainline import long_lived
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.personal_settings import Personal, PersonalFiles
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location, git_at
from connectors.git.repo_settings import read_config
from connectors.git.work.reader import Reader
from podmate.laptop.comparing.naming import Named, Ref
from schemas.domain.work import Repo
from schemas.errors import PodmateError

KEYED = Keyed(b"this machine")
"""Nothing that is read here is sent, so the key need be no secret."""


class Readers(ExitStack):
    """Use it as a context manager, once or more. `problems` name what could not be read; the rest is in `all`."""

    def __init__(self, named: Named) -> None:
        super().__init__()
        self._named = named
        roots, here, common, unfound = named.checkouts
        self.problems = [*unfound]
        self.all = list[Reader]()
        self.refs: dict[Reader, Ref] = {}
        self._names = _names(roots)
        self._common = common
        self._repo = None
        if here or common:
            self._repo = Repo(as_text((roots[0] if roots or not here else here.root).name), (KEYED("this repository"),))
        self.objects = Objects(git_at(here)) if here and common else None

    def __enter__(self) -> Self:
        if self.objects:
            self.enter_context(self.objects)
        self.pool = self.enter_context(ThreadPoolExecutor())
        return self

    def open(self, with_local_mains: bool) -> None:
        self.all += filter(None, self.pool.map(self._of_checkout, self._named.checkouts.roots))
        if with_local_mains:
            self._add_local_mains()
        if location := self._named.home:
            self._add_refs(location)

    def name(self, reader: Reader) -> str:
        if ref := self.refs.get(reader):
            return as_text(ref.name)[:255]
        folder = self._names[reader.location.root]
        return f"{folder}'s local {reader.checkout.branch}" if reader.listing.source else folder

    def id(self, reader: Reader) -> str:
        if ref := self.refs.get(reader):
            return as_text(f"ref:{ref.name}")
        root = reader.location.root
        return as_text(f"{root}:{reader.branch}" if reader.listing.source else str(root))

    def _of_checkout(self, root: Path) -> Reader | None:
        try:
            return self._opened(self._named.checkouts.locate(root), None)
        except PodmateError as error:
            self.problems.append(str(error))
            return None

    def _opened(self, location: Location, source: Source | None, common: Common | None = None) -> Reader | None:
        try:
            # Nothing is sent from here, so the private list hides nothing.
            targets = Personal(targets=PersonalFiles(Path(home()), location.common_dir).targets())
            reader = Reader(location, KEYED, self._repo, common or self._common, targets, source, self.objects)
            reader.outline()
        except PodmateError as error:
            self.problems.append(str(error))
            return None
        return reader

    def _add_local_mains(self) -> None:
        """Unpushed commits on a main branch that none of the checkouts is on are work too."""
        have = {(reader.location.common_dir, reader.branch): True for reader in self.all}
        for reader in [*self.all]:
            if local := reader.local_main:
                key = reader.location.common_dir, local.name
                if key not in have:
                    other = self._opened(reader.location, Source(local.name, local.tip, local.tip))
                    have[key] = bool(other)
                    self.all += [other] if other else []
                if have[key]:
                    reader.unmerged.compare_with(local, counts=True)

    def _add_refs(self, location: Location) -> None:
        """Naming a long-lived branch says that the others are for that one."""
        common = self._common or Common.through(git_at(location))
        targets = long_lived(common, read_config(location.root).branches)
        branches = {ref: common.refs.bare(ref.full) for ref in self._named.refs if ref.full.startswith(_BRANCHES)}
        target = next((branch for branch in branches.values() if branch in targets), None)

        def opened(ref: Ref) -> Reader | None:
            return self._opened(location, Source(branches.get(ref), ref.commit, ref.commit, target=target), common)

        found = zip(self.pool.map(opened, self._named.refs), self._named.refs, strict=True)
        self.refs = {reader: ref for reader, ref in found if reader}
        self.all += self.refs


_BRANCHES = ("refs/heads/", "refs/remotes/")


def _names(roots: list[Path]) -> dict[Path, str]:
    """The shortest ends of their paths that tell the checkouts apart."""
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return {root: as_text(Path(*root.parts[-depth:]).as_posix()) for root in roots}
