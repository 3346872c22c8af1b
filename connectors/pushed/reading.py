"""Reads the pushed branches that could meet one's own work, as their authors' sidecars would have reported them."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from connectors.files.home import fingerprint
from connectors.git.diff.listing import Source
from connectors.git.history.default_branch import as_recorded
from connectors.git.history.mainline import long_lived
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.names.keys import NameKeys
from connectors.git.names.relevance import has_names
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.raw_diff import SHORT, Entry, Version
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location
from connectors.git.repo_settings import read_config
from connectors.git.work.reader import Reader
from connectors.pushed.branches import Branch, built_on, copies_of, if_any_is_work
from connectors.pushed.cache import PushedCache, Read, in_order
from connectors.pushed.names import Sought
from connectors.pushed.outlines import Outline, marks_of, read_outlines, sought_by
from schemas.domain.work import REGULAR, Checkout, Repo, Work, as_spelled_anywhere
from schemas.errors import PodmateError

MAX_TIPS = 50
_EDITION = "with names, and a sketch without licences or versions"
"""Of what is kept of a branch. Earlier readings differ in part of it."""

_USES = "/uses"
"""Among the marks that are wanted of a branch: what its new lines use, which matters only if we take a name away."""

_LANDED = "landed"
"""A stamp that never goes stale."""


class Near(NamedTuple):
    """`problems` name the branches that could not be read. Those `elsewhere` are unmerged, and could not meet."""

    works: list[Work]
    problems: list[str]
    elsewhere: list[Branch]


class PushedBranches:
    """A repository's, at one moment. Without `quiet_too`, dormant and bots' branches are left out.

    So are the remote copies of the `checkouts`' branches, and those with a bare name that is `reported` another way.
    """

    def __init__(
        self,
        location: Location,
        common: Common,
        folder: str,
        checkouts: Collection[Checkout],
        reported: Collection[str] = (),
        quiet_too: bool = False,
    ) -> None:
        self._location = location
        self._common = common
        self._git = Git(location.root)
        self._cache = PushedCache(folder)
        self._config = read_config(location.root)
        self._now = time.time()
        targets = long_lived(common, self._config.branches)
        self._all = if_any_is_work(self._git, common, self._config.branches)
        self._targets = sorted(
            {one.tip for one in self._all if one.bare in targets and one.remote in common.refs.remotes}
        )
        default = as_recorded(common.refs, common.settings)
        self._main = common.refs.tips[common.refs.copies(default)[0]] if default else ""
        local = {*common.refs.in_worktrees, *built_on(common, checkouts)} if checkouts else set()
        own = copies_of(self._git, common, local, self._all)
        self.branches = [
            one
            for one in self._all
            if self._main and one.bare not in targets and one.bare not in reported and one.name not in own
            if quiet_too or one.is_live(self._now)
        ]

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """By tip. A branch that has been merged has an empty one."""
        tips = {one.tip for one in self.branches}
        known = self._cache.outlines(tips) if tips else {}
        stale = {tip: outline for tip, (target, outline) in known.items() if target != self._main}
        if new := tips - known.keys():
            stale |= read_outlines(self._git, new, [self._main, *self._targets])
        if stale:
            present = set(self._git.fields("ls-tree", "-r", "-z", "--name-only", "--full-tree", self._main))
            stale = {tip: outline._replace(lost=outline.edited - present) for tip, outline in stale.items()}
            self._cache.keep_outlines(self._main, stale, {one.tip for one in self._all})
        return {tip: outline for tip, (_, outline) in known.items()} | stale

    @property
    def paths(self) -> set[str]:
        return {path for outline in self.outlines.values() for path in outline.paths}

    @property
    def have_names(self) -> bool:
        """Whether any that could interrupt someone has changed a file that could break a merge."""
        return any(has_names(path) for one in self._live for path in self.outlines[one.tip].paths)

    @property
    def unmerged(self) -> int:
        return sum(bool(self.outlines[one.tip].marks) for one in self.branches)

    def near(
        self,
        entries: Collection[Entry],
        keyed: Keyed,
        repo: Repo,
        on_waiting: Callable[[int], None] | None = None,
        names_sought: Sought | None = None,
    ) -> Near:
        """The work that could meet these changes. `on_waiting` hears how many branches are not in the cache.

        Without it no one is waiting, and they are read one at a time, which takes less memory.
        """
        sought = sought_by(entries)
        names = {entry.path.rpartition("/")[2] for entry in entries}
        wanted = {
            one: paths for one in (self.branches if entries else ()) if (paths := self._wanted(one, sought, names))
        }
        if names_sought and any(names_sought):
            marks = [_USES] if names_sought.words else []
            for one, named in self._with_names(names_sought, NameKeys(keyed)).items():
                wanted[one] = wanted.get(one, frozenset()).union(map(as_spelled_anywhere, named), marks)
        key = keyed(_EDITION)
        known = self._cache.reads(key, {one.name: one.tip for one in wanted}) if wanted else {}
        unread = [one for one in wanted if not self._still_serves(known.get(one.name), wanted[one])]
        problems = []
        if unread and on_waiting:
            on_waiting(len(unread))

        def read(branch: Branch) -> None:
            earlier = known.pop(branch.name, None)
            try:
                known[branch.name] = self._read(
                    branch, wanted[branch].union(earlier.paths if earlier else ()), keyed, repo
                )
                self._cache.keep_read(key, branch.name, branch.tip, known[branch.name])
            except PodmateError as error:
                problems.append(f"{as_text(branch.name)} could not be read: {error}")

        with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
            list((pool.map if on_waiting else map)(read, unread))
        works = (known[one.name].work for one in wanted if one.name in known)
        near = [replace(work, checkout=replace(work.checkout, repo=repo)) for work in works if _is_work(work)]
        elsewhere = (
            one for one in self.branches if one not in wanted and (not entries or self.outlines[one.tip].marks)
        )
        return Near(near, problems, [*elsewhere])

    def _with_names(self, sought: Sought, keys: NameKeys) -> dict[Branch, list[str]]:
        with Objects(self._git) as objects:
            found = sought.among({one.tip: self.outlines[one.tip].paths for one in self._live}, objects, keys)
        return {one: found[one.tip] for one in self._live if found[one.tip]}

    @cached_property
    def _live(self) -> list[Branch]:
        return [one for one in self.branches if one.is_live(self._now)]

    def _wanted(self, branch: Branch, sought: set[str], names: set[str]) -> frozenset[str]:
        """A file that the main branch no longer has may be any of ours, under a new name."""
        marks, _, _, lost = self.outlines[branch.tip]
        if not lost:
            return marks & sought
        if not branch.is_live(self._now):
            lost = frozenset(path for path in lost if path.rpartition("/")[2] in names)
        return marks & sought | {mark for path in lost for mark in marks_of(path, False, False)}

    @cached_property
    def _stamp(self) -> str:
        merging = in_order(MergeSettings.of(self._common.settings))
        return fingerprint(ascii((self._main, self._targets, self._config, merging)))

    def _still_serves(self, read: Read | None, wanted: frozenset[str]) -> bool:
        return bool(read and (read.stamp == _LANDED or (read.stamp == self._stamp and wanted <= read.paths)))

    def _read(self, branch: Branch, wanted: frozenset[str], keyed: Keyed, repo: Repo) -> Read:
        def meets(entry: Entry) -> bool:
            old, new = entry
            ends = [(version.path, version is new, version is old) for version in entry if version]
            return any(not wanted.isdisjoint(marks_of(*end)) for end in ends)

        source = Source(branch.bare, branch.tip, branch.tip)
        reader = Reader(self._location, keyed, repo, self._common, source=source)
        reader.unmerged.names.is_on = reader.unmerged.sketches.is_on = branch.is_live(self._now)
        reader.unmerged.names.meets_main = reader.unmerged.sketches.meets_main = False
        reader.unmerged.names.languages = None if _USES in wanted else ()
        work = reader.work(lambda job: any(map(meets, job.entries)))
        asked = ("log", "--walk-reflogs", f"--max-count={MAX_TIPS}", "--format=%H", f"refs/remotes/{branch.name}", "--")
        earlier = (tip[:SHORT] for tip in self._git.lines(*asked, ok=(0, 128)))
        tips = dict.fromkeys((branch.tip[:SHORT], *(tip for tip in earlier if tip not in work.checkout.commits)))
        return Read(
            _LANDED if reader.unmerged.is_complete else self._stamp, wanted, as_pushed(work, branch, tuple(tips))
        )


def as_pushed(work: Work, branch: Branch, tips: tuple[str, ...] = ()) -> Work:
    """Nothing of this machine's worktree or reflogs applies to it."""
    pushed = branch.described(tips)
    own = {"received": (), "foreign": (), "former": (), "fetched_at": None}
    name = as_text(branch.name)[:255]
    return replace(work, checkout=replace(work.checkout, name=name, pushed=pushed, touched_at=pushed.at, **own))


def edited(path: str) -> Entry:
    return Entry(Version(path, REGULAR, ""), Version(path, REGULAR, ""))


def entries_in(works: Iterable[Work]) -> list[Entry]:
    """Their changed files, under every name that each has had."""
    found = []
    for work in works:
        for file in (*work.changes.files, *work.carried.changes.files):
            old = None if file.status == "added" else Version(file.origin, REGULAR, "")
            found.append(Entry(old, None if file.status == "deleted" else Version(file.path, REGULAR, "")))
            for path in filter(
                None, (file.main_path, *(since.path for since in file.since if since.path != file.path))
            ):
                found.append(edited(path))
    return found


def _is_work(work: Work) -> bool:
    return bool(work.changes.files or work.carried.changes.files or work.checkout.notes)
