"""Tells whether any of many files has changed, from their status alone. It imports nothing that takes time.

Every change to a file sets its ctime, which no program can choose. Two changes within one tick of the file system's
clock get the same one, so a stamp is taken only once that tick is over. A folder's stamp covers the names in it.
Windows gives the time of creation in place of a ctime, so stamps prove nothing there.
"""

import os
import time
from operator import attrgetter

TICK_NS = 20_000_000
COARSE_TICK_NS = 3_000_000_000
"""For a file system that keeps only whole seconds, or every other one."""

Stamp = tuple[int, int, int, int]
Packed = tuple[list[bytes], list[Stamp], dict[bytes, Stamp | None], dict[bytes, tuple[Stamp, list[bytes]]]]

_stamp = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


class CannotStamp(Exception):
    """A later change could go unseen, or looking for one would take too long."""


def stamp_of(path: bytes | str) -> Stamp | None:
    """Of what a link leads to. None if nothing can be seen there."""
    try:
        found: Stamp = _stamp(os.stat(path))
    except OSError:
        return None
    return found


class Stamps:
    """Stamp a file before reading it. Raises `CannotStamp` past `most` of them."""

    def __init__(self, most: int) -> None:
        self.room = most
        self._entries: dict[bytes, Stamp] = {}
        self._targets: dict[bytes, Stamp | None] = {}
        self._listings: dict[bytes, tuple[Stamp, list[bytes]]] = {}

    def entry(self, path: bytes) -> None:
        """A link counts as itself."""
        try:
            stamp = _stamp(os.lstat(path))
        except (FileNotFoundError, NotADirectoryError):
            self.target(path)
            return
        if self._waited_for(stamp) and stamp != _stamp(os.lstat(path)):
            raise CannotStamp
        self._entries.setdefault(path, stamp)

    def target(self, path: bytes) -> bool:
        """A link counts as what it leads to, which need not exist. False if it has a stamp already."""
        if path in self._targets:
            return False
        self._targets[path] = self._settled(path)
        return True

    def of_target(self, path: bytes) -> Stamp | None:
        return self._targets[path]

    def listing(self, folder: bytes) -> list[bytes]:
        """Its names, which are all that counts of it. Git's locks are left out: every `git status` takes one."""
        if folder in self._listings or (stamp := self._settled(folder)) is None:
            return []
        self._listings[folder] = stamp, (names := _names(folder))
        return names

    def afterwards(self, folder: bytes, name: bytes, began_ns: int) -> None:
        """For a file that only the reading has led to. It must not have come, changed or gone since that began."""
        if folder in self._entries or not self.target(path := os.path.join(folder, name)):
            return
        if any(stamp and stamp[0] > began_ns - TICK_NS for stamp in (self._targets[path], stamp_of(folder))):
            raise CannotStamp

    def renew(self) -> list[bytes]:
        """Stamps again the entries that have changed, and returns them. Any other change raises `CannotStamp`."""
        if [*map(stamp_of, self._targets)] != [*self._targets.values()]:
            raise CannotStamp
        for folder, (stamp, names) in [*self._listings.items()]:
            if stamp_of(folder) != stamp:
                del self._listings[folder]
                if self.listing(folder) != names or folder not in self._listings:
                    raise CannotStamp
        changed = [path for path, stamp in self._entries.items() if _stamp(os.lstat(path)) != stamp]
        for path in changed:
            del self._entries[path]
            self.entry(path)
        return changed

    def packed(self) -> Packed:
        """Call it after the reading, which may have seen a name that came and went."""
        if any(stamp_of(folder) != stamp for folder, (stamp, _) in self._listings.items()):
            raise CannotStamp
        # What changed last is likeliest to change next, so a look that fails mostly fails early.
        paths = sorted(self._entries, key=self._entries.__getitem__, reverse=True)
        return paths, [self._entries[path] for path in paths], self._targets, self._listings

    def _settled(self, path: bytes) -> Stamp | None:
        if self._waited_for(stamp := stamp_of(path)) and stamp != stamp_of(path):
            raise CannotStamp
        return stamp

    def _waited_for(self, stamp: Stamp | None) -> bool:
        self.room -= 1
        if self.room < 0:
            raise CannotStamp
        if stamp is None or (age := abs(time.time_ns() - stamp[0])) >= COARSE_TICK_NS:
            return False
        if stamp[0] % 1_000_000_000 == 0:
            raise CannotStamp
        if age < TICK_NS:
            time.sleep((TICK_NS - age) / 1e9)
        # Whether or not it slept, the tick may have ended only after the stamp was read.
        return True


def still_hold(packed: Packed) -> bool:
    paths, stamps, targets, listings = packed
    try:
        return (
            all(map(tuple.__eq__, map(_stamp, map(os.lstat, paths)), stamps))
            and [*map(stamp_of, targets)] == [*targets.values()]
            and all(stamp_of(folder) == stamp or _names(folder) == names for folder, (stamp, names) in listings.items())
        )
    except OSError:
        return False


def _names(folder: bytes) -> list[bytes]:
    """A folder's ends in a slash."""
    with os.scandir(folder) as entries:
        return sorted(entry.name + b"/" * entry.is_dir() for entry in entries if not entry.name.endswith(b".lock"))
