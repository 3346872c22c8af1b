"""Shows a member their cards, each once, even across restarts: `podmate status` lists those still open."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from connectors.desktop import notifications
from connectors.files.full_disk import despite_full_disk
from connectors.files.home import fingerprint, write_private
from podmate.laptop.joined import Joined
from podmate.laptop.told_twice import told_the_other_way
from podmate.terminal import print_card, print_json
from schemas.domain.collisions import Answer, Intervention
from schemas.errors import PodmateError
from schemas.http.bodies import OutcomeRequest

REMEMBERED = 5_000
ONE_BREAK_SECONDS = 60
CLAIMED_SECONDS = 90 * 86_400


class Showing(NamedTuple):
    """`shared`: this terminal has the sidecars of other repositories too, which hear of the same cards."""

    as_json: bool
    notify: bool
    shared: bool = False


class CardDisplay:
    """May be used from several threads."""

    def __init__(self, folder: Path, home: Path, member: str, how: Showing) -> None:
        self._folder = folder
        self._member = member
        self._how = how
        self._claims = home / "notified"
        self._file = folder / "shown"
        self._shown = self._file.read_text().split() if self._file.exists() else []
        self._lock = Lock()
        _prune(self._claims)

    def show(self, raised: Intervention, by_server: bool) -> Answer | None:
        """Returns the answer that was given to the same collision before this repository joined its pod."""
        card = raised.card_of(self._member)
        with self._lock:
            if not raised.is_meant_for(self._member):
                return None
            earlier = told_the_other_way(self._folder, raised, by_server)
            if card not in self._shown:
                is_first = _claim(self._claims / fingerprint(f"{self._member}/{card}"))
                if not earlier:
                    self._print(raised, is_first)
                self._shown = [*self._shown[-REMEMBERED:], card]
                # On a full disk, a card is at worst shown again after a restart.
                with suppress(OSError):
                    write_private(self._file, "\n".join(self._shown).encode())
                if is_first and self._how.notify and not earlier:
                    notifications.notify(f"Podmate: {raised.path}", f"{raised.message} {raised.next_step}")
            return earlier.answer if earlier else None

    def _print(self, raised: Intervention, is_first: bool) -> None:
        if is_first or not self._how.shared:
            with despite_full_disk():
                if self._how.as_json:
                    print_json(raised)
                else:
                    print_card(raised, answerable=self._member in raised.engineers)


def show_cards(joined: Joined, stop: Event, display: CardDisplay, on_break: Callable[[], None]) -> None:
    """The server's. `on_break` hears once of each spell in which no card can arrive."""
    client = joined.client()
    failed_at = -inf

    def offline(*_: object) -> None:
        nonlocal failed_at
        if time.monotonic() - failed_at > ONE_BREAK_SECONDS:
            on_break()
        failed_at = time.monotonic()

    for raised in client.interventions(stop, offline):
        if stop.is_set():
            return
        if answer := display.show(raised, by_server=True):
            with suppress(PodmateError):
                client.answer(raised.id, OutcomeRequest(answer))


def _claim(path: Path) -> bool:
    """Of this machine's sidecars, one for each repository, only one gets True."""
    try:
        path.parent.mkdir(exist_ok=True)
        path.touch(exist_ok=False)
    except OSError as error:
        # Where no claim can be noted, twice is better than never.
        return not isinstance(error, FileExistsError)
    return True


def _prune(claims: Path) -> None:
    for path in claims.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > CLAIMED_SECONDS:
                path.unlink()
