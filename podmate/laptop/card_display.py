"""Shows a member their cards, each once, even across restarts: `podmate status` lists those still open."""

import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Event
from typing import NamedTuple

from connectors.desktop import notifications
from connectors.files.full_disk import despite_full_disk
from connectors.files.home import fingerprint, write_private
from podmate.laptop.joined import Joined
from podmate.terminal import print_card, print_json

REMEMBERED = 5_000
ONE_BREAK_SECONDS = 60
CLAIMED_SECONDS = 90 * 86_400


class Showing(NamedTuple):
    """`shared`: this terminal has the sidecars of other repositories too, which hear of the same cards."""

    as_json: bool
    notify: bool
    shared: bool = False


def show_cards(joined: Joined, stop: Event, how: Showing, on_break: Callable[[], None] = lambda: None) -> None:
    """`on_break` hears once of each spell in which no card can arrive."""
    path = joined.folder / "shown"
    member = joined.link.membership.member
    claims = joined.links.home / "notified"
    shown = path.read_text().split() if path.exists() else []
    _prune(claims)
    failed_at = -inf

    def offline(*_: object) -> None:
        nonlocal failed_at
        if time.monotonic() - failed_at > ONE_BREAK_SECONDS:
            on_break()
        failed_at = time.monotonic()

    for raised in joined.client().interventions(stop, offline):
        card = raised.card_of(member)
        if stop.is_set():
            return
        if raised.is_meant_for(member) and card not in shown:
            is_first = _claim(claims / fingerprint(f"{member}/{card}"))
            if is_first or not how.shared:
                with despite_full_disk():
                    print_json(raised) if how.as_json else print_card(raised, answerable=member in raised.engineers)
            shown = [*shown[-REMEMBERED:], card]
            # On a full disk, a card is at worst shown again after a restart.
            with suppress(OSError):
                write_private(path, "\n".join(shown).encode())
            if is_first and how.notify:
                notifications.notify(f"Podmate: {raised.path}", f"{raised.message} {raised.next_step}")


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
