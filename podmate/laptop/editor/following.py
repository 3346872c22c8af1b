"""Keeps what is known about one worktree current, in threads, so that the editor never waits.

The quick one reads the store of nearby work and this machine, for the open files. The slow ones read the whole
worktree, and may wait for the server. The store is another process's to write, so the quick one looks at a few files'
times ten times a second, and reads when they change.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing

from connectors.files.places import Worktree, folder_for, siblings
from connectors.git.keyed_hashes import as_text
from connectors.nearby.findings import FileConflict, Neighbour
from connectors.nearby.mutes import muting
from connectors.nearby.store import Nearby
from podmate.laptop.editor import news
from podmate.laptop.editor.cards import Cards, FileCard, cards_in, party_of
from podmate.laptop.editor.former_names import former_names
from podmate.laptop.editor.marks import Break, Mark
from podmate.laptop.editor.rivals import Rivals, parties_in, read_rivals
from podmate.laptop.editor.rounds import Rounds
from podmate.laptop.editor.shared_files import SharedFiles
from podmate.laptop.editor.standing import breaks_in, clashes_in
from podmate.laptop.nearby.around import around
from podmate.laptop.nearby.main_branch import main_branch
from podmate.laptop.nearby.pushed import refs_stamp
from podmate.laptop.nearby.unwatched import head_files, stamp_of

POLL_SECONDS = 0.1
REREAD_SECONDS = 10
"""With no change to any file, a mute can end and a sidecar can die."""


class Follower:
    """`on_change` and `on_trouble` are called in its threads. Each attribute is replaced whole, and never changed.

    `paths` are the open files. One that `is_whole` also reads who has work in the others, into `shared`.
    """

    def __init__(self, tree: Worktree, on_change: Callable[[], None], on_trouble: Callable[[str], None]) -> None:
        self.tree = tree
        self.paths = frozenset[str]()
        self.is_whole = False
        self.rivals: dict[str, Rivals] = {}
        self.breaks: dict[str, list[Break]] = {}
        self.clashes: list[FileConflict] = []
        self.shared: dict[str, list[Neighbour]] = {}
        self.cards = Cards()
        self._on_change = on_change
        self._folder = folder_for(tree)
        self._read_from: dict[str, object] = {}
        self._former: dict[str, tuple[object, tuple[str, ...]]] = {}
        self._news: object = None
        self._shared_files = SharedFiles(tree)
        self._rounds = Rounds(on_trouble)
        self._rounds.when_asked(self._read_standing)
        self._rounds.when_asked(self._read_shared)
        self._rounds.keep(self._quickly)

    def card_for(self, path: str, mark: Mark) -> FileCard | None:
        wanted = as_text(path), party_of(mark.who), mark.level == "breaks"
        return next((card for card in self.cards.open if (card.path, card.party, card.breaks) == wanted), None)

    def saved_marks(self, path: str) -> list[Break]:
        """Those that are known from the saved files, and not from a buffer."""
        alike = (one for there, one in self.cards.alike if there == as_text(path))
        return [*self.breaks.get(path, ()), *alike]

    def ask_again(self) -> None:
        self._rounds.ask()

    def close(self) -> None:
        self._rounds.close()

    def _quickly(self) -> None:
        if self.rivals and not os.path.isdir(self.tree.root):
            self.rivals = {}
            self.breaks = {}
            self._read_from = {}
            self._on_change()
        with closing(Nearby(self._folder)) as nearby:
            seen: object = None
            try:
                while nearby.is_current() and not self._rounds.stop.is_set():
                    paths = sorted(self.paths)
                    others = siblings(self.tree)
                    if (stamp := self._stamp(nearby, others, paths)) != seen:
                        seen = stamp
                        self._read(nearby, others, paths)
                    self._rounds.stop.wait(POLL_SECONDS)
            except sqlite3.Error as error:
                nearby.discard_if_damaged(error)
                raise

    def _stamp(self, nearby: Nearby, others: list[Worktree], paths: list[str]) -> object:
        trees = [self.tree, *others]
        names = [*paths, *(name for _, former in self._former.values() for name in former)]
        files = (os.path.join(tree.root, name) for tree in trees for name in names)
        heads = (file for tree in trees for file in head_files(tree))
        return (
            paths,
            self.is_whole,
            news.last_card(self._folder),
            nearby.db.execute("PRAGMA data_version").fetchone(),
            stamp_of(*files, *heads),
            refs_stamp(self.tree.common_dir),
            time.monotonic() // REREAD_SECONDS,
        )

    def _read(self, nearby: Nearby, others: list[Worktree], paths: list[str]) -> None:
        root = self.tree.root
        former = self._read_former(main_branch(nearby, self.tree).base, paths)
        old_names = {name for names in former.values() for name in names}
        near, _, viewer = around(nearby, self.tree, others, sorted({*paths, *old_names}), old_names)
        # Read last, or after a fetch a branch could be blamed for what it has from the main branch.
        main = main_branch(nearby, self.tree)
        is_muted = muting(nearby, root, viewer)
        rivals = {}
        read_from: dict[str, object] = {}
        for path in paths:
            # After a rename, the file is muted under either side's name for it.
            parties = parties_in(path, former[path], main, near)
            parties = [one for one in parties if not (is_muted(one) or is_muted(one._replace(path=path)))]
            copies = (os.path.join(one.workspace, one.path) for one in parties if one.workspace and not one.member)
            stamps = stamp_of(os.path.join(root, path), *copies, *head_files(self.tree))
            read_from[path] = parties, former[path], main, stamps
            if self._read_from.get(path) == read_from[path]:
                rivals[path] = self.rivals[path]
            else:
                rivals[path] = read_rivals(self._folder, root, path, former[path], main, parties)
        has_changed = read_from != self._read_from
        self.rivals = rivals
        self._read_from = read_from
        if has_changed:
            self._on_change()
        cards = news.of_cards(nearby, self.tree)
        if (latest := (cards, self.is_whole and news.of_files(nearby, self.tree))) != self._news or has_changed:
            self._news = latest
            self.ask_again()

    def _read_former(self, base: str, paths: list[str]) -> dict[str, tuple[str, ...]]:
        root = self.tree.root
        found = {}
        for path in paths:
            file = os.path.join(root, path)
            stamp = base, stamp_of(file, os.path.dirname(file), os.path.join(self.tree.git_dir, "index"))
            known = self._former.get(path)
            found[path] = known if known and known[0] == stamp else (stamp, former_names(root, base, path))
        self._former = found
        return {path: names for path, (_, names) in found.items()}

    def _read_standing(self) -> None:
        clashes, may_be_alike = clashes_in(self.tree.root)
        breaks = breaks_in(self.tree.root, clashes)
        if (clashes, breaks) != (self.clashes, self.breaks):
            self.clashes, self.breaks = clashes, breaks
            self._on_change()
        has_company = self.is_whole or breaks or may_be_alike or any(one.parties for one in self.rivals.values())
        if (cards := cards_in(self.tree.root) if has_company else Cards()) != self.cards:
            self.cards = cards
            self._on_change()

    def _read_shared(self) -> None:
        if self.is_whole and (shared := self._shared_files.read()) != self.shared:
            self.shared = shared
            self._on_change()
