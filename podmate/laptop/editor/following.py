"""Keeps what is known about one worktree's open files current, in two threads, so that the editor never waits.

The quick one reads the store of nearby work and this machine. The slow one may wait for the server. The store is
another process's to write, so the quick one looks at a few files' times ten times a second, and reads when they change.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from threading import Event, Thread

from connectors.files.places import Worktree, folder_for, siblings
from connectors.git.keyed_hashes import as_text
from connectors.nearby.mutes import muting
from connectors.nearby.store import Nearby
from podmate.laptop.editor.marks import Break, Mark
from podmate.laptop.editor.rivals import Rivals, parties_in, read_rivals
from podmate.laptop.editor.standing import OpenCard, breaks_in, cards_in, party_of
from podmate.laptop.nearby.around import around
from podmate.laptop.nearby.main_branch import main_branch
from podmate.laptop.nearby.pushed import refs_stamp
from podmate.laptop.nearby.unwatched import head_files, stamp_of
from podmate.laptop.serverless.solo import LOG
from schemas.errors import PodmateError

POLL_SECONDS = 0.1
REREAD_SECONDS = 10
"""With no change to any file, a mute can end and a sidecar can die."""
SLOW_SECONDS = 30
REST_SECONDS = 1


class Follower:
    """`on_change` and `on_trouble` are called in its threads. Each attribute is replaced whole, and never changed."""

    def __init__(self, tree: Worktree, on_change: Callable[[], None], on_trouble: Callable[[str], None]) -> None:
        self.tree = tree
        self.paths = frozenset[str]()
        self.rivals: dict[str, Rivals] = {}
        self.breaks: dict[str, list[Break]] = {}
        self.cards: list[OpenCard] = []
        self._on_change = on_change
        self._on_trouble = on_trouble
        self._folder = folder_for(tree)
        self._read_from: dict[str, object] = {}
        self._news: object = None
        self._told = set[str]()
        self._stop = Event()
        self._is_due = Event()
        for job in (self._quickly, self._slowly):
            Thread(target=self._keep, args=(job,), daemon=True).start()

    def card_for(self, path: str, mark: Mark) -> OpenCard | None:
        wanted = as_text(path), party_of(mark.who), mark.level == "breaks"
        return next((card for card in self.cards if (card.path, card.party, card.breaks) == wanted), None)

    def ask_again(self) -> None:
        self._is_due.set()

    def close(self) -> None:
        self._stop.set()
        self._is_due.set()

    def _keep(self, job: Callable[[], None]) -> None:
        """Whatever goes wrong is told once, and tried again."""
        while not self._stop.is_set():
            try:
                job()
            except Exception as error:
                is_expected = isinstance(error, PodmateError | OSError | sqlite3.Error)
                if (trouble := str(error) if is_expected else repr(error)) not in self._told:
                    self._told.add(trouble)
                    self._on_trouble(trouble)
                self._stop.wait(2 * REST_SECONDS)

    def _quickly(self) -> None:
        with closing(Nearby(self._folder)) as nearby:
            seen: object = None
            try:
                while nearby.is_current() and not self._stop.is_set():
                    paths = sorted(self.paths)
                    others = siblings(self.tree)
                    if (stamp := self._stamp(nearby, others, paths)) != seen:
                        seen = stamp
                        self._read(nearby, others, paths)
                    self._stop.wait(POLL_SECONDS)
            except sqlite3.Error as error:
                nearby.discard_if_damaged(error)
                raise

    def _stamp(self, nearby: Nearby, others: list[Worktree], paths: list[str]) -> object:
        trees = [self.tree, *others]
        files = (os.path.join(tree.root, path) for tree in trees for path in paths)
        heads = (file for tree in trees for file in head_files(tree))
        return (
            paths,
            nearby.db.execute("PRAGMA data_version").fetchone(),
            stamp_of(*files, *heads),
            refs_stamp(self.tree.common_dir),
            time.monotonic() // REREAD_SECONDS,
        )

    def _read(self, nearby: Nearby, others: list[Worktree], paths: list[str]) -> None:
        root = self.tree.root
        near, _, viewer = around(nearby, self.tree, others, paths)
        main = main_branch(nearby, self.tree)
        is_muted = muting(nearby, root, viewer)
        rivals = {}
        read_from: dict[str, object] = {}
        for path in paths:
            parties = [one for one in parties_in(path, main, near[path]) if not is_muted(one)]
            copies = (os.path.join(one.workspace, one.path) for one in parties if one.workspace and not one.member)
            stamps = stamp_of(os.path.join(root, path), *copies, *head_files(self.tree))
            read_from[path] = parties, main, stamps
            is_known = self._read_from.get(path) == read_from[path]
            rivals[path] = self.rivals[path] if is_known else read_rivals(self._folder, root, path, main, parties)
        has_changed = read_from != self._read_from
        self.rivals = rivals
        self._read_from = read_from
        if has_changed:
            self._on_change()
        if (news := self._news_in(nearby)) != self._news or has_changed:
            self._news = news
            self.ask_again()

    def _news_in(self, nearby: Nearby) -> object:
        """Changes when a card may have. Without `watch`, it is this process that writes the local log."""
        viewer = nearby.viewer(self.tree.root)
        log = stamp_of(os.path.join(self._folder, f"{LOG}-wal")) if nearby.is_watched else None
        clashes = nearby.clashes(viewer.workspace) if viewer else []
        return nearby.cards, nearby.updates, nearby.own_updates, nearby.mutes, nearby.own_mutes, clashes, log

    def _slowly(self) -> None:
        self._is_due.wait(SLOW_SECONDS)
        if self._stop.is_set():
            return
        self._is_due.clear()
        started = time.monotonic()
        if (breaks := breaks_in(self.tree.root)) != self.breaks:
            self.breaks = breaks
            self._on_change()
        has_company = breaks or any(one.parties for one in self.rivals.values())
        if (cards := cards_in(self.tree.root) if has_company else []) != self.cards:
            self.cards = cards
            self._on_change()
        # However busy the team, a large repository is not read without a break.
        self._stop.wait(max(REST_SECONDS, time.monotonic() - started))
