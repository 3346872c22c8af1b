"""Pausing on this machine. The flag here stops the sending at once, whether or not the server can be told."""

import os
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from connectors.files.home import write_private
from connectors.gateway.client import Client
from schemas.codec import decode, encode
from schemas.errors import Undecodable


class _Flag(Struct, frozen=True):
    """`until` is by this machine's clock, and 0 once resumed. `told`: the server has withdrawn the work."""

    until: float | None = None
    told: bool = False


class Pause:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "pause.json"

    def is_on(self) -> bool:
        until = self._flag().until
        return until is None or time.time() < until

    def holds_back(self) -> bool:
        """What a sender asks. Where no pause could be noted, it cannot know that none was asked for."""
        return self.is_on() or not os.access(self._path.parent, os.W_OK)

    def is_told(self) -> bool:
        return self._flag().told

    def has_an_end(self) -> bool:
        return self._flag().until is not None

    def state(self) -> tuple[int, bool]:
        """Changes with every pause and resume, however soon one follows the other."""
        with suppress(OSError):
            return self._path.stat().st_mtime_ns, self.is_on()
        return 0, self.is_on()

    def start(self, seconds: float | None) -> None:
        """Raises `OSError` only if the pause is not on."""
        try:
            self._write(_Flag(time.time() + seconds if seconds else None))
        except OSError:
            try:
                # An empty flag takes no room, and means paused with no end.
                self._path.write_bytes(b"")
            except OSError:
                if not self.is_on() or self.has_an_end():
                    raise

    def tell(self, client: Client, again: bool = False) -> None:
        flag = self._flag()
        if self.is_on() and (again or not flag.told):
            client.pause(flag.until and max(flag.until - time.time(), 0.001))
            if self._flag() == flag:
                # Without this note, the server is only told once more.
                with suppress(OSError):
                    self._write(_Flag(flag.until, told=True))

    def end(self) -> None:
        try:
            self._write(_Flag(0))
        except OSError:
            self._path.unlink(missing_ok=True)

    def follow(self, other: "Pause | None") -> None:
        self._write(_Flag(other._flag().until if other else 0))

    def _write(self, flag: _Flag) -> None:
        try:
            write_private(self._path, encode(flag))
        except OSError:
            # A full disk has no room for a new file, but most take a write over the old one.
            with self._path.open("r+b") as file:
                file.write(encode(flag).ljust(self._path.stat().st_size))

    def _flag(self) -> _Flag:
        """One that cannot be read means paused."""
        try:
            return decode(self._path.read_bytes(), _Flag)
        except FileNotFoundError:
            return _Flag(0)
        except (OSError, Undecodable):
            return _Flag()
