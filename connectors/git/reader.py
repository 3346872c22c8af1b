"""Reads one worktree's work: everything in it that has not reached the main branch."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import Any, cast

from msgspec.structs import replace

from connectors.git import ages, reflogs, repository
from connectors.git.authors import authorship
from connectors.git.command import Git
from connectors.git.config import read_config
from connectors.git.contents import Contents
from connectors.git.describe import Describer, Job
from connectors.git.gaps import usable_history
from connectors.git.history import SHORT, OwnCommits
from connectors.git.keys import Keyed, as_text
from connectors.git.listing import MAX_UNTRACKED, Fixed, Listing
from connectors.git.mainline import find_mainline
from connectors.git.objects import Objects
from connectors.git.operations import position_of
from connectors.git.overlap import Moves
from connectors.git.personal import Personal
from connectors.git.refs import Common
from connectors.git.renames import Renames, as_reported, moved_directories
from connectors.git.repository import Location
from connectors.git.spelling import Spelling
from connectors.git.upstream import Upstream
from schemas.codec import encode
from schemas.fields import MAX_BODY_BYTES, MAX_FILES
from schemas.work import Changes, Checkout, FileChange, Repo, Work


class Reader:
    """A worktree at one position of its branches. When git moves any of them, make a new one."""

    def __init__(
        self,
        location: Location,
        keyed: Keyed,
        repo: Repo | None = None,
        common: Common | None = None,
        personal: Personal | None = None,
        fixed: Fixed | None = None,
        objects: Objects | None = None,
    ) -> None:
        """Giving `repo` spares walking the history to its root. Worktrees can share `common` and `objects`."""
        self.location, self.keyed = location, keyed
        self.personal = personal = personal or Personal()
        self.config = read_config(location.root)._replace(private=personal.ignore)
        settings, refs = self.common = common or Common.read(location.root)
        self.git = git = Git(location.root, repository.filter_drivers(settings))
        if _is_on(settings, "index.sparse"):
            # Git expands a sparse index in memory to read it, and writes its trees as it does.
            git.divert_writes()
        head, branch, operation = (fixed.head, fixed.branch, None) if fixed else position_of(git, location, refs)
        history = cache(lambda: reflogs.own_steps(git, branch, location))

        def hints() -> Iterator[str]:
            if branch:
                yield from (branch, settings.get(f"branch.{branch}.merge", branch))
                yield from reflogs.forebears(git, history(), branch)

        chosen = personal.target_for(location.root, branch)
        main = find_mainline(git, refs, location.common_dir, settings, self.config.branches, head, chosen, hints)
        known, tip, gap = usable_history(git, settings, main, head)
        self.tip, self.branch = tip, branch
        self.base = known or head or hashlib.new(location.object_format, b"tree 0\0").hexdigest()
        if repo is None:
            start = main.tip if main else head
            root = repository.root_commit(git, location, start) if start else None
            repo = repository.identify(location, settings, root, keyed)

        self.contents = Contents(git, location.object_format, _is_on(settings, "core.autocrlf"), objects)
        executable_counts = _is_on(settings, "core.filemode", "true")
        with self.contents:
            index = location.git_dir / "index"
            self.listing = Listing(
                self.contents, index, self.base, head, operation, self.config.ignores, executable_counts, fixed
            )
        self.commits = OwnCommits(self.contents, head, known, self.config.ignores, refs.chains)
        self.upstream = Upstream(self.contents, keyed, self.config, self.base, tip or self.base)
        self.renames, self.describer = Renames(self.contents), Describer(self.contents, keyed, self.config)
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
            notes=gap,
            tip=main.tip[:SHORT] if main else "",
            fetched_at=ages.fetched_at(git, location, refs, main.name) if main else None,
            release=as_text(main.release)[:255] if main and main.release else None,
            **authorship(git, settings, history() if self.commits.ids else [], self.commits.ids)._asdict(),
        )

    def refresh(self, paths: Collection[str] | None) -> None:
        if paths is None:
            self._spelling.forget()
        with self.contents:
            self.listing.refresh(paths and self._spelling.as_git_does(paths, self.listing.entries))

    def outline(self) -> tuple[list[Job], Moves]:
        """The changed files, with renames paired and the least important last, and the directories that moved."""
        with self.contents:
            paired = self.renames.pair(self.listing.entries.values())
            paired.sort(key=lambda entry: (bool(not entry.old and entry.new and entry.new.on_disk), entry.path))
            jobs = self.commits.jobs(paired)
        shape = {(entry.old and entry.old.path, entry.new and entry.new.path) for entry in paired}
        if shape != self._moves[0]:
            self._moves = shape, moved_directories(self.git, self.base, paired)
        return jobs, self._moves[1]

    def work(self, wanted: Callable[[Job], bool] | None = None) -> Work:
        """`wanted` narrows the work to the files that matter to the caller."""
        outlined, moves = self.outline()
        chosen = [job for job in outlined if wanted is None or wanted(job)]
        with self.contents:
            jobs = self.upstream.unlanded(chosen[:MAX_FILES])
            main = self.upstream.changes([job.entry for job in jobs if not job.undone], moves)
            files = self.renames.with_doubts(self.describer.describe(jobs))
        on_main = {file.old_path: file.path for file in main.files if file.old_path}
        files = [replace(file, main_path=on_main[file.origin]) if file.origin in on_main else file for file in files]
        kept, main_kept = fitting(files, MAX_BODY_BYTES * 5 // 8), fitting(main.files, MAX_BODY_BYTES // 8)
        notes = [*self.checkout.notes, *self.describer.note()]
        if omitted := self.listing.omitted + len(chosen[MAX_FILES:]) + len(files) - len(kept):
            limits = f"{MAX_FILES:,} files, {MAX_UNTRACKED:,} of them untracked, or {MAX_BODY_BYTES // 2**20} MB"
            notes.append(f"Cut: {omitted:,} changed file(s) are past the limit of {limits}. Ignore what is not work.")
        moved = as_reported(moves[:MAX_FILES])
        paths = [job.entry.path for job in jobs]
        touched_at = ages.touched_at(self.location.root, paths, self.commits.committed_at) if paths else None
        checkout = replace(self.checkout, notes=tuple(map(as_text, notes)), touched_at=touched_at)
        return Work(checkout, Changes(kept, moved), Changes(main_kept, main.moved_dirs))


def _is_on(settings: dict[str, str], name: str, default: str = "") -> bool:
    return settings.get(name, default).lower() in ("true", "yes", "on", "1", "input")


def fitting(files: Sequence[FileChange], room: int) -> tuple[FileChange, ...]:
    """As many of the files as fit in this many bytes, in path order."""
    while len(encode(files)) > room:
        files = files[: len(files) * 3 // 4]
    return tuple(sorted(files, key=lambda file: file.path))
