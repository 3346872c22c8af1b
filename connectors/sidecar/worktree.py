"""Keeps one worktree's work up to date as files change, without reporting states that no one meant.

Git half-way through a checkout, or an editor that empties or removes a file before writing it again, would look like
real work for a moment. That is long enough to interrupt a teammate, so such moments are waited out.
"""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from connectors.git.diff.distinctive import Distinctive
from connectors.git.diff.listing import SCRATCH
from connectors.git.keyed_hashes import Keyed
from connectors.git.names.remembered import Remembered
from connectors.git.personal_settings import Personal
from connectors.git.plumbing import ref_storage
from connectors.git.plumbing.repository import Location, locate
from connectors.git.repo_settings import FILE_NAME
from connectors.git.sketches.twins import MainCommit
from connectors.git.work.parked import Parking
from connectors.git.work.reader import Reader
from connectors.git.work.unpushed import UnpushedMain
from connectors.sidecar.landings import Landings
from connectors.sidecar.merge_facts import MergeFacts
from connectors.sidecar.unfinished_writes import Writes
from schemas.domain.work import Parked, Repo, Work

GIT_PAUSE = 0.15
LOCKED_PAUSE = 1.0
STALLED_PAUSE = 120.0
VANISHED_PAUSE = 0.3
BURST_FILES = 3
BURST_PAUSE = 0.3
BURST_LONGEST = 1.0
MAX_PATHS = 500

_RULES = (".gitignore", ".gitattributes", FILE_NAME)
_OF_HEAD = slice(1, 4)
"""The part of a stamp that changes when HEAD moves."""


class Follower:
    def __init__(
        self,
        root: Path,
        keyed: Keyed,
        personal: Callable[[], Personal] = Personal,
        arrivals: Landings | None = None,
        facts: MergeFacts | None = None,
        unpushed: UnpushedMain | None = None,
    ) -> None:
        self.root = root
        self.keyed = keyed
        self.personal = personal
        self.arrivals = arrivals or Landings()
        self._facts = facts
        self._unpushed = unpushed or UnpushedMain()
        self._parking = Parking()
        self._parked = tuple[Parked, ...]()
        self.due_at: float | None = 0.0
        self.was_plain_save = False
        """The index and HEAD were the same for the last two works that were read."""
        self._location: Location | None = None
        self._own_refs = self._shared_refs = Path()
        self._repo: tuple[object, Repo | None] = None, None
        self._reader: Reader | None = None
        self._surroundings: Distinctive | None = None
        self._names = Remembered()
        self._twins: tuple[object, dict[str, MainCommit]] = None, {}
        self._paths: set[str] | None = set()
        self._stamp: tuple[int, ...] = ()
        self._last_read: tuple[int, ...] = ()
        self._last_head: str | None = None
        self._stirred_at = self._rested_at = self._burst_at = 0.0
        self._seen_unlocked = False
        self._writes = Writes()

    def saved(self, path: str) -> None:
        if path.rpartition("/")[2] in _RULES:
            self._reader = None
        elif self._paths is not None:
            self._paths.add(path)
            if path == "." or len(self._paths) > MAX_PATHS:
                self._paths = None
        self._stirred_at = time.monotonic()
        self._wait(0)

    def git_acted(self, moved: bool) -> None:
        """`moved`: more than the index changed."""
        self._paths = None
        if moved:
            self._reader = None
        self._wait(GIT_PAUSE)

    def forget(self, after: float = 0) -> None:
        """Read everything again, in case an event was missed."""
        self._reader = None
        self._wait(after)

    @property
    def moved_at(self) -> int:
        """When HEAD had last moved, as of the last work that was read."""
        return max(self._last_read[_OF_HEAD], default=0)

    def has_moved(self) -> bool:
        """Whether HEAD has since then. It asks the disk, since the event may be yet to come."""
        location = self._location
        return bool(location and self._last_read and self._stamp_of(location)[_OF_HEAD] != self._last_read[_OF_HEAD])

    def read(self) -> Work | None:
        """The work as it stands, or None if this is a bad moment; `due_at` then says when to ask again."""
        started = time.monotonic()
        self.due_at = None
        self.was_plain_save = False
        try:
            work = self._read(started)
        except BaseException:
            self._location = self._reader = None
            raise
        # A build that writes thousands of files must not keep a core busy.
        spent = time.monotonic() - started
        self._rested_at = started + min(3 * spent, 10) if spent > 0.25 else 0
        return work

    def _read(self, now: float) -> Work | None:
        location = self._location or self._locate()
        if self._git_is_busy(location, now) or self._is_mid_burst(now):
            self._wait(GIT_PAUSE)
            return None
        stamp = self._stamp_of(location)
        paths = self._paths
        self._paths = set()
        if self._reader is None or stamp[1:] != self._stamp[1:] or self._reader.personal != self.personal():
            self._reader = self._new_reader(location)
            self._parked = self._parking.read(self._reader)
        elif paths is None or stamp != self._stamp:
            self._reader.refresh(None)
        elif paths:
            self._reader.refresh(paths)
        self._stamp = stamp
        if any(self._vanished(self._reader, path) for path in paths or ()):
            self._wait(VANISHED_PAUSE)
            return None
        work = replace(self._reader.work(), parked=self._parked)
        work = self._unpushed.added(self._reader, work)
        if not self._writes.are_whole(self._reader, paths or (), self._stirred_at):
            self._paths = paths
            self._wait(0)
            return None
        if self._stamp_of(location) != stamp or self._git_is_busy(location, time.monotonic()):
            self._wait(GIT_PAUSE)
            return None
        # Under reftable, the rest of the stamp also changes with a commit in another worktree.
        self.was_plain_save = bool(paths) and stamp[:1] == self._last_read[:1] and work.checkout.head == self._last_head
        self._last_head = work.checkout.head
        self._last_read = stamp
        work = replace(work, landed=self.arrivals.landed(self._reader, work))
        return self._facts.added(self._reader, work, (stamp, self._reader.checkout.operation)) if self._facts else work

    def _locate(self) -> Location:
        self._location = locate(self.root)
        self._own_refs, self._shared_refs = ref_storage.folders(self._location)
        return self._location

    def _stamp_of(self, location: Location) -> tuple[int, ...]:
        """Of the index, and then of whatever changes when HEAD or the stash does, in either ref format."""
        own = (self._own_refs / name for name in ("HEAD", "logs/HEAD", ref_storage.TABLES))
        shared = (self._shared_refs / name for name in ("logs/refs/stash", ref_storage.TABLES))
        return tuple(map(_modified, (location.git_dir / "index", *own, *shared)))

    def _is_mid_burst(self, now: float) -> bool:
        """A formatter's files are better reported together. A build that never stops is not waited for."""
        # An editor's one save can come with a swap file, a backup and a temporary file.
        saved = (path for path in self._paths or () if not SCRATCH.search(path) and (self.root / path).is_file())
        is_many = len([*islice(saved, BURST_FILES)]) == BURST_FILES
        if is_many and now - self._stirred_at < BURST_PAUSE:
            self._burst_at = self._burst_at or now
            if now - self._burst_at < BURST_LONGEST:
                return True
        self._burst_at = 0
        return False

    def _git_is_busy(self, location: Location, now: float) -> bool:
        """A lock that outlasts all activity is an open commit editor or a crash, and no reason to wait.

        But a checkout leaves the index's lock empty until it ends, and stands still for as long as a download takes.
        """
        try:
            lock = (location.git_dir / "index.lock").stat()
        except OSError:
            self._seen_unlocked = True
            # Git moves the branch after the files, and runs hooks in between.
            return now - self._stirred_at < LOCKED_PAUSE and ref_storage.is_locked(self._own_refs)
        stalled = self._seen_unlocked and not lock.st_size and 0 <= time.time() - lock.st_mtime + 1 < STALLED_PAUSE
        return stalled or now - self._stirred_at < LOCKED_PAUSE

    def _new_reader(self, location: Location) -> Reader:
        """Identifying a repository walks its whole history, so that is done again only if the answer could differ."""
        depends_on = [_modified(location.common_dir / name) for name in ("config", "shallow")]
        repo = self._repo[1] if depends_on == self._repo[0] else None
        reader = Reader(location, self.keyed, repo, personal=self.personal())
        if self._surroundings is None or self._surroundings.base != reader.base:
            self._surroundings = Distinctive(reader.git, reader.base)
        reader.describer.surroundings = self._surroundings
        reader.unmerged.names.remembered = self._names
        if self._twins[0] != reader.config:
            self._twins = reader.config, {}
        reader.unmerged.sketches.twins.known = self._twins[1]
        if reader.checkout.head:
            self._repo = depends_on, reader.checkout.repo
        return reader

    def _vanished(self, reader: Reader, path: str) -> bool:
        entry = reader.listing.entries.get(path)
        return bool(entry and entry.old and (not entry.new or entry.new.blob == reader.contents.empty_blob))

    def _wait(self, seconds: float) -> None:
        self.due_at = max(self.due_at or 0, time.monotonic() + seconds, self._rested_at)


def _modified(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
