"""Reads one piece of work: everything in a worktree, or another source, that has not reached the main branch."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any, cast

from msgspec.structs import replace

from connectors.git.diff.describe import Describer
from connectors.git.diff.jobs import Job
from connectors.git.diff.listing import Listing, Source
from connectors.git.diff.overlap import Moves
from connectors.git.diff.path_spelling import Spelling
from connectors.git.diff.renames import Renames, moved_directories
from connectors.git.diff.report_limits import within_limits
from connectors.git.history import timestamps
from connectors.git.history.authors import authorship
from connectors.git.history.local_main import find_local_main
from connectors.git.history.mainline import find_mainline, other_tracked
from connectors.git.history.merge_bases import merged_base
from connectors.git.history.own_commits import OwnCommits
from connectors.git.history.shallow import Usable, usable_history
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.personal_settings import Personal
from connectors.git.plumbing import reflogs, repository
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.merge_settings import MergeSettings, is_true
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.operations import position_of
from connectors.git.plumbing.raw_diff import SHORT, is_attributes_file
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location
from connectors.git.plumbing.sandbox import Sandbox
from connectors.git.repo_settings import RepoConfig, read_config
from connectors.git.work.unmerged import UnmergedWork
from schemas.domain.work import Checkout, Repo, Work
from schemas.fields import MAX_FILES


class Reader:
    """A worktree, or else the `source`, at one position of the branches. When git moves any, make a new one."""

    def __init__(
        self,
        location: Location,
        keyed: Keyed,
        repo: Repo | None = None,
        common: Common | None = None,
        personal: Personal | None = None,
        source: Source | None = None,
        objects: Objects | None = None,
    ) -> None:
        """Giving `repo` spares walking the history to its root. Worktrees can share `common` and `objects`."""
        self.location = location
        self.keyed = keyed
        self.personal = personal = personal or Personal()
        given = source.forks if source else ()
        self.config = RepoConfig() if given else read_config(location.root)._replace(private=personal.ignore)
        settings, refs = self.common = common or Common.read(location.root)
        self.git = git = repository.git_at(location, repository.filter_drivers(settings))
        if _is_on(settings, "index.sparse"):
            # Git expands a sparse index in memory to read it, and writes its trees as it does.
            git.divert_writes()
        head, branch, operation = (source.head, source.branch, None) if source else position_of(git, location, refs)
        history = cache(lambda: reflogs.own_steps(git, branch, location))

        def hints() -> Iterator[str]:
            if branch:
                yield from (branch, settings.get(f"branch.{branch}.merge", branch))
                yield from reflogs.forebears(git, history(), branch)

        chosen = (source and source.target) or personal.target_for(location.root, branch)
        merging = MergeSettings.of(settings)
        self.sandbox = cache(lambda: Sandbox([location], merging))
        if given:
            found = None
            head = (given[1:] and merged_base(self.sandbox(), given)) or given[0]
            usable = Usable(None, head)
        else:
            patterns = self.config.branches
            found = find_mainline(git, refs, location.common_dir, settings, patterns, head, branch, chosen, hints)
            usable = usable_history(git, location, self.common, found, head, branch, self.sandbox)
        main, known, tip, gap, root = usable
        self.head = head
        self.tip = tip
        self.branch = branch
        self.base = known or head or hashlib.new(location.object_format, b"tree 0\0").hexdigest()
        forks = main.forks if main else given or (self.base,)
        self.has_merged_base = bool(known and known not in forks)
        if self.has_merged_base:
            git.env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = str(self.sandbox().objects)
            objects = None
        if repo is None:
            start = found.tip if found else head
            first = repository.root_commit(git, location, start) if start else None
            repo = repository.identify(location, settings, first, keyed)

        self.contents = Contents(git, merging, location.object_format, objects)
        executable_counts = _is_on(settings, "core.filemode", "true")
        with self.contents:
            index = location.git_dir / "index"
            self.listing = Listing(
                self.contents, index, self.base, head, operation, self.config.ignores, executable_counts, source
            )
        self.commits = OwnCommits(self.contents, head, known, forks, self.config.ignores, refs.chains, self.sandbox)
        self.renames = Renames(self.contents)
        self.describer = Describer(self.contents, keyed, self.config)
        self.local_main = find_local_main(git, location.common_dir, refs, main, branch) if tip else None
        self.tracked = other_tracked(refs, settings, branch, main)
        target = main.name if main else ""
        self.unmerged = UnmergedWork(self.describer, self.listing, self.commits, self.sandbox, target, tip)
        if self.local_main:
            self.unmerged.compare_with(self.local_main, counts=self.local_main.is_checked_out)
        self._spelling = Spelling(git, _is_on(settings, "core.ignorecase"), _is_on(settings, "core.precomposeunicode"))
        self.listing.ignores_case = self._spelling.ignores_case
        self._moves: tuple[object, Moves] = None, []
        self.checkout = Checkout(
            name=as_text(location.root.name)[:255],
            repo=repo,
            branch=branch and as_text(branch)[:255],
            head=(head or "")[:SHORT],
            base=self.base[:SHORT],
            base_known=bool(known) or not gap,
            target=as_text(main.name)[:255] if main else None,
            commits=self.commits.ids,
            operation=cast(Any, operation and operation.name),
            notes=tuple(map(as_text, gap)),
            tip=main.tip[:SHORT] if main else "",
            fetched_at=timestamps.fetched_at(git, location, refs, main.name) if main else None,
            release=as_text(main.release)[:255] if main and main.release else None,
            root="" if root is None else root[:SHORT] or keyed(str(location.root)),
            merging=merging.reported,
            on_remote=bool(self.commits.ids and branch) and refs.is_on_a_remote(branch or "", head),
            **authorship(git, settings, history() if self.commits.ids else [], self.commits.ids)._asdict(),
        )

    def refresh(self, paths: Collection[str] | None) -> None:
        if paths is None:
            self._spelling.forget()
        with self.contents:
            self.listing.refresh(paths and self._spelling.as_git_does(paths, self.listing.entries))

    def take_saves(self, paths: Collection[str]) -> None:
        """As `refresh`, but what follows is just what a new reader would give, even where that takes longer."""
        self.refresh(paths)
        self.renames = Renames(self.contents)
        self.commits.forget_renames()
        self.unmerged.names.remembered.known.clear()

    def outline(self) -> tuple[list[Job], Moves]:
        """The changed files, with renames paired and the least important last, and the directories that moved."""
        self.describer.changes_attributes = any(map(is_attributes_file, self.listing.entries))
        with self.contents:
            paired = self.renames.pair(self.listing.entries.values())
            paired.sort(key=lambda entry: (bool(not entry.old and entry.new and entry.new.on_disk), entry.path))
            jobs = self.commits.jobs(paired)
        shape = {(entry.old and entry.old.path, entry.new and entry.new.path) for entry in paired}
        if shape != self._moves[0]:
            self._moves = shape, moved_directories(self.git, self.base, paired)
        return jobs, self._moves[1]

    def work(self, wanted: Callable[[Job], bool] | None = None) -> Work:
        """As a report holds it. `wanted` narrows the work to the files that matter to the caller."""
        outlined, moves = self.outline()
        chosen = [job for job in outlined if wanted is None or wanted(job)]
        work = self.describe(outlined, chosen[:MAX_FILES], moves)
        notes = (*work.checkout.notes, *map(as_text, self.describer.note()))
        unread = len(self.listing.left_out) + len(chosen[MAX_FILES:])
        return within_limits(replace(work, checkout=replace(work.checkout, notes=notes)), unread)

    def describe(self, outlined: list[Job], chosen: list[Job], moves: Moves) -> Work:
        """The chosen ones of the jobs that `outline` gave, however many."""
        with self.contents:
            work, paths = self.unmerged.describe(self.checkout, outlined, chosen, moves, self.renames)
        touched_at = timestamps.touched_at(self.location.root, paths, self.commits.committed_at) if paths else None
        return replace(work, checkout=replace(work.checkout, touched_at=touched_at))


def _is_on(settings: dict[str, str], name: str, default: str = "false") -> bool:
    return is_true(settings.get(name, default))
