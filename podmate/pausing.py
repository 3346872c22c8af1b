"""Pausing on this machine. The flag here stops the sending at once, whether or not the server can be told."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from connectors.client import Client
from connectors.home import write_private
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

    def state(self) -> tuple[int, bool]:
        """Changes with every pause and resume, however soon one follows the other."""
        with suppress(FileNotFoundError):
            return self._path.stat().st_mtime_ns, self.is_on()
        return 0, False

    def start(self, seconds: float | None) -> None:
        write_private(self._path, encode(_Flag(time.time() + seconds if seconds else None)))

    def tell(self, client: Client) -> None:
        flag = self._flag()
        if self.is_on() and not flag.told:
            client.pause(flag.until and max(flag.until - time.time(), 0.001))
            if self._flag() == flag:
                write_private(self._path, encode(_Flag(flag.until, told=True)))

    def end(self) -> None:
        write_private(self._path, encode(_Flag(0)))

    def follow(self, other: "Pause | None") -> None:
        write_private(self._path, encode(_Flag(other._flag().until if other else 0)))

    def _flag(self) -> _Flag:
        """One that cannot be read means paused."""
        try:
            return decode(self._path.read_bytes(), _Flag)
        except FileNotFoundError:
            return _Flag(0)
        except (OSError, Undecodable):
            return _Flag()
