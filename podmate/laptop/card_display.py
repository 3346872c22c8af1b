"""Shows a member their cards and the updates on them, each once, even across restarts."""

import time
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from connectors.desktop import notifications
from connectors.files.full_disk import despite_full_disk
from connectors.files.home import fingerprint, write_private
from connectors.gateway.interface import News
from podmate.laptop.told_twice import told_the_other_way
from podmate.terminal import print_card, print_json, print_update
from schemas.domain.collisions import Answer, Intervention
from schemas.domain.updates import PUBLISHED, Update

CLAIMS = "notified"
SHOWN = "shown"
REMEMBERED = 5_000
CLAIMED_SECONDS = 90 * 86_400


class Showing(NamedTuple):
    """`shared`: this terminal has the sidecars of other repositories too, which hear of the same cards.

    Without `updates`, JSON is cards alone, and an update is a sentence on stderr.
    """

    as_json: bool
    notify: bool
    shared: bool = False
    updates: bool = False


class CardDisplay:
    """May be used from several threads."""

    def __init__(self, folder: Path, home: Path, member: str, how: Showing) -> None:
        self._folder = folder
        self._member = member
        self._how = how
        self._claims = home / CLAIMS
        self._file = folder / SHOWN
        self._shown = self._file.read_text().split() if self._file.exists() else []
        self._lock = Lock()
        prune(self._claims)

    def show(self, news: News, by_server: bool) -> Answer | None:
        """Returns the answer that was given to the same collision before this repository joined its pod."""
        with self._lock:
            if isinstance(news, Update) and news.is_news_to(self._member):
                self._once(news.key, news, news.in_words)
            if not (isinstance(news, Intervention) and news.is_meant_for(self._member)):
                return None
            earlier = told_the_other_way(self._folder, news, by_server)
            self._once(news.card_of(self._member), None if earlier else news, f"{news.message} {news.next_step}")
            return earlier.answer if earlier else None

    def _once(self, key: str, news: Intervention | Update | None, words: str) -> None:
        """With no `news`, it only counts as shown."""
        if key in self._shown:
            return
        is_first = claim(self._claims / fingerprint(f"{self._member}/{key}"))
        if news and (is_first or not self._how.shared):
            with despite_full_disk():
                self._print(news)
        self._shown = [*self._shown[-REMEMBERED:], key]
        # On a full disk, a card is at worst shown again after a restart.
        with suppress(OSError):
            write_private(self._file, "\n".join(self._shown).encode())
        if news and is_first and self._how.notify:
            notifications.notify(f"Podmate: {news.path}", words)

    def _print(self, news: Intervention | Update) -> None:
        if isinstance(news, Update) and not (self._how.as_json and self._how.updates and news.update in PUBLISHED):
            print_update(news, err=self._how.as_json)
        elif self._how.as_json:
            print_json(news)
        elif isinstance(news, Intervention):
            print_card(news, answerable=self._member in news.engineers)


def claim(path: Path) -> bool:
    """Of this machine's sidecars, one for each repository, only one gets True."""
    try:
        path.parent.mkdir(exist_ok=True)
        path.touch(exist_ok=False)
    except OSError as error:
        # Where no claim can be noted, twice is better than never.
        return not isinstance(error, FileExistsError)
    return True


def prune(claims: Path) -> None:
    for path in claims.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > CLAIMED_SECONDS:
                path.unlink()
