"""The sidecar: follows all worktrees of one repository, by file-system events and a slow poll behind them."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TypeVar

import watchfiles
from msgspec.structs import replace

from connectors.files.full_disk import cannot_write, is_full, temporary_folder
from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import Personal, PersonalFiles
from connectors.git.plumbing.ref_storage import shared_folder
from connectors.git.plumbing.repository import list_worktrees
from connectors.git.repo_settings import FILE_NAME, RepoConfig
from connectors.git.work.unpushed import UnpushedMain
from connectors.sidecar.debounce import Debounce
from connectors.sidecar.landings import Landings
from connectors.sidecar.merge_facts import MergeFacts
from connectors.sidecar.report_order import givers_first
from connectors.sidecar.worktree import Follower
from schemas.domain.work import Changes, Parked, Work
from schemas.errors import PodmateError

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
POLL_SECONDS = 30
BLIND_POLL_SECONDS = 3
POLL_SHARE = 400
"""A poll is followed by this many times its own duration of rest, up to five minutes."""
HOLD_SECONDS = 5
"""The longest that work waits for another worktree, in which git has moved, to be read too."""

_MOVES = re.compile(
    r"(worktrees/[^/]+/|modules/.+/)?"
    r"(HEAD|[A-Z_]+_HEAD|MERGE_AUTOSTASH|reftable(/tables\.list)?|rebase-(merge|apply)|info/.*|config(\.worktree)?)"
    r"|refs/(heads|remotes)/.*|(logs/)?refs/stash|packed-refs|shallow|worktrees(/[^/]+)?(/gitdir)?"
)
_Changed = TypeVar("_Changed", Work, Parked)
_MAIN_UNFOUND = "The main worktree of this repository could not be found, so its work is not compared."
_UNREADABLE = "This checkout cannot be read just now, so its work may be out of date."


class Sidecar:
    """Calls `on_work` with the latest work of every worktree; one that is missing from it has been removed.

    They come in the order in which to report them.
    `arrivals` gives each worktree its memory of what it was working on.
    """

    def __init__(
        self,
        common_dir: Path,
        keyed: Keyed,
        on_work: Callable[[dict[Path, Work | None]], None],
        on_notice: Callable[[str], None],
        personal: PersonalFiles | None = None,
        arrivals: Callable[[Path], Landings] = lambda _: Landings(),
        facts: MergeFacts | None = None,
    ) -> None:
        self.personal = personal
        self.arrivals = arrivals
        self._facts = facts
        self._unpushed = UnpushedMain(lambda: self.followers)
        self._personal_stamp = personal and personal.stamp()
        self.common_dir = common_dir
        self.keyed = keyed
        self.on_work = on_work
        self.on_notice = on_notice
        self.followers: dict[Path, Follower] = {}
        self.work: dict[Path, Work | None] = {}
        self.problems: dict[Path, str] = {}
        self.polls = 0
        self._held: dict[Path, Work] = {}
        self._held_at = 0.0
        self._without_room = set[Path]()
        self._blind = self._lacks_main = False
        self._refs_folder = common_dir
        self._poll_at = 0.0

    def read_once(self) -> None:
        self._find_worktrees()
        for _ in range(100):
            self._read_due()
            if all(one.due_at is None or root in self._without_room for root, one in self.followers.items()):
                break
            time.sleep(TICK_SECONDS)
        self._release()

    def run(self, stop: Event) -> None:
        self.read_once()
        with suppress(PodmateError):
            self._refs_folder = shared_folder(self.common_dir)
        while not stop.is_set():
            # What was saved before the watcher started is found by a poll just after.
            self._poll_at = 0
            watched = set(self.followers)
            for paths in self._events(stop):
                moved = [self._route(Path(path)) for path in paths]
                if self._settings_changed() or time.monotonic() >= self._poll_at:
                    self._poll()
                elif any(moved) or not all(root.exists() for root in self.followers):
                    self._find_worktrees()
                self._read_due()
                if watched != set(self.followers):
                    break

    def _settings_changed(self) -> bool:
        before = self._personal_stamp
        self._personal_stamp = self.personal and self.personal.stamp()
        return before != self._personal_stamp

    def _events(self, stop: Event) -> Iterator[set[str]]:
        folders = {self.common_dir, self._refs_folder, *self.followers}
        outermost = [folder for folder in folders if folders.isdisjoint(folder.parents)]
        pace = Debounce(stop)
        tick_at = 0.0
        try:
            for changes in watchfiles.watch(
                *outermost,
                watch_filter=None,
                step=0,
                debounce=100,
                rust_timeout=1,
                yield_on_timeout=True,
                stop_event=pace,
                ignore_permission_denied=True,
            ):
                self._blind = False
                pace.batch_ended(bool(changes))
                if changes or time.monotonic() >= tick_at:
                    yield {path for _, path in changes}
                    tick_at = time.monotonic() + TICK_SECONDS
        except (OSError, RuntimeError) as error:
            # A folder went away, the system ran out of watches, or a name could not be decoded.
            retry_at = time.monotonic() + (60 if self._blind else 1)
            first = not self._blind
            self._blind = True
            self._poll_at = 0
            if not first:
                self.on_notice(f"File events are unavailable ({error}), so changes are found by polling.")
            while time.monotonic() < retry_at and not stop.wait(TICK_SECONDS):
                yield set()

    def _route(self, path: Path) -> bool:
        """Pass a changed path to whom it concerns. True if git moved a branch or a worktree."""
        if folder := next(filter(path.is_relative_to, (self._refs_folder, self.common_dir)), None):
            name = path.relative_to(folder).as_posix()
            moved = bool(_MOVES.fullmatch(name)) and not name.endswith((".lock", "FETCH_HEAD"))
            if moved or path.name == "index":
                for follower in self.followers.values():
                    follower.git_acted(moved)
            return moved
        root = next((folder for folder in (path, *path.parents) if folder in self.followers), None)
        if root and ".git" not in path.relative_to(root).parts:
            self.followers[root].saved(path.relative_to(root).as_posix())
            # What one worktree ignores is left out of what the others say of the local main branch.
            for follower in self.followers.values() if path == root / FILE_NAME else ():
                follower.forget()
        return False

    def _poll(self) -> None:
        started = time.monotonic()
        self._find_worktrees()
        for follower in self.followers.values():
            follower.forget()
        self._read_due()
        spent = time.monotonic() - started
        rest = max(BLIND_POLL_SECONDS, 10 * spent) if self._blind else max(POLL_SECONDS, POLL_SHARE * spent)
        self._poll_at = time.monotonic() + min(rest, 300)
        self.polls += 1

    def _find_worktrees(self) -> None:
        if not os.path.isdir(self.common_dir):
            self.on_work({})
            raise PodmateError(f"The repository at {self.common_dir} is gone, and its work was withdrawn.")
        try:
            roots, unfound = list_worktrees(self.common_dir)
        except PodmateError as error:
            self._problem(self.common_dir, str(error))
            return
        if self._lacks_main != bool(unfound):
            self._lacks_main = bool(unfound)
            for follower in self.followers.values():
                follower.forget()
        if unfound:
            self._problem(self.common_dir, unfound[0])
        else:
            self.problems.pop(self.common_dir, None)
        if roots != list(self.followers):
            removed = [follower for root, follower in self.followers.items() if root not in roots]
            self.followers = {root: self.followers.get(root) or self._follower(root) for root in roots}
            # The first worktree takes over the branch of one that was removed.
            for root in roots[:1]:
                self.followers[root].forget()
                for follower in removed:
                    follower.arrivals.hand_over(self.followers[root].arrivals)
            self.work = {root: self.work.get(root) for root in (*self.work, *roots) if root in self.followers}
            self._held = {root: work for root, work in self._held.items() if root in self.followers}
            self.on_work(self.work)

    def _follower(self, root: Path) -> Follower:
        personal = self.personal.read if self.personal else Personal
        return Follower(root, self.keyed, personal, self.arrivals(root), self._facts, self._unpushed)

    def _read_due(self) -> None:
        for root, follower in self.followers.items():
            if follower.due_at is not None and follower.due_at <= time.monotonic():
                work = self._read(root, follower)
                if not work or work == self._held.get(root, self.work[root]):
                    continue
                if follower.was_plain_save and root not in self._held:
                    # It has taken no one's commit, so it has no one to wait for.
                    self.work[root] = work
                    self.on_work(self.work)
                else:
                    self._held_at = self._held_at if self._held else time.monotonic()
                    self._held[root] = work
        if self._held and not self._awaits_another():
            self._release()

    def _awaits_another(self) -> bool:
        """What was read may have been merged from a worktree whose last work is from before its commit."""
        moved = [follower for follower in self.followers.values() if follower.has_moved()]
        for follower in moved:
            if follower.due_at is None:
                follower.git_acted(moved=True)
        return bool(moved) and len(self.followers) > 1 and time.monotonic() - self._held_at < HOLD_SECONDS

    def _release(self) -> None:
        held, self._held = self._held, {}
        for root in givers_first(held, lambda root: self.followers[root].moved_at):
            del self.work[root]
            self.work[root] = held[root]
        if held:
            self.on_work(self.work)

    def _read(self, root: Path, follower: Follower) -> Work | None:
        """A broken worktree keeps its last work, marked as such, and does not stop the others."""
        last = self._held.get(root, self.work[root])
        self._without_room.discard(root)
        try:
            work = follower.read()
        except Exception as error:
            if not isinstance(error, PodmateError | OSError):
                log.exception("Unexpected failure in %s", root)
            if is_full(error):
                self._problem(root, f"{cannot_write(temporary_folder(), error)} Until then {root} is not read.")
                self._without_room.add(root)
                # No event tells of room.
                follower.forget(after=BLIND_POLL_SECONDS)
            else:
                self._problem(root, str(error))
            return last and self._as_far_as_shared(replace(last, checkout=replace(last.checkout, notes=(_UNREADABLE,))))
        if work:
            self.problems.pop(root, None)
            for note in work.checkout.notes:
                # Counts change with every file, and are no news.
                if not last or note[:5] not in {old[:5] for old in last.checkout.notes}:
                    self.on_notice(f"{root.name}: {note}")
            if self._lacks_main:
                return replace(work, checkout=replace(work.checkout, notes=(*work.checkout.notes, _MAIN_UNFOUND)))
        return work

    def _as_far_as_shared(self, last: Work) -> Work:
        """A path that is made private is withdrawn, even while nothing else can be read."""
        with suppress(PodmateError, OSError):
            ignores = RepoConfig(private=self.personal.read().ignore if self.personal else ()).ignores

            def kept(changes: Changes) -> Changes:
                files = tuple(file for file in changes.files if not (ignores(file.path) or ignores(file.origin)))
                files = tuple(
                    replace(one, names=None) if one.names and any(map(ignores, one.names.paths)) else one
                    for one in files
                )
                return changes if files == changes.files else Changes(files)

            def shared(work: _Changed) -> _Changed:
                carried = replace(work.carried, changes=kept(work.carried.changes), main=kept(work.carried.main))
                return replace(work, changes=kept(work.changes), main=kept(work.main), carried=carried)

            stops = tuple(stop for stop in last.stops if not any(map(ignores, stop.paths)))
            unpushed = replace(last.unpushed, changes=kept(last.unpushed.changes), main=kept(last.unpushed.main))
            parked = tuple(map(shared, last.parked))
            return replace(shared(last), parked=parked, landed=kept(last.landed), stops=stops, unpushed=unpushed)
        return last

    def _problem(self, where: Path, text: str) -> None:
        if self.problems.get(where) != text:
            self.problems[where] = text
            self.on_notice(text)
