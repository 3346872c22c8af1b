"""`podmate/overview`: the shared files and the waiting cards of the editor's folders, open or not."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pygls.uris import to_fs_path

from connectors.files.places import Worktree, folder_for
from connectors.nearby.findings import Neighbour
from podmate.laptop.editor import wording
from podmate.laptop.editor.actions import actions_on
from podmate.laptop.editor.buffers import Buffers, worktree_of
from podmate.laptop.editor.cards import WaitingCard, is_first_to_tell
from podmate.laptop.editor.following import Follower
from podmate.laptop.editor.marks import Mark
from podmate.laptop.editor.standing import other_side

Json = dict[str, Any]


class Overview:
    """Runs in the event loop. It follows no folder, and so sends nothing, until it is given some."""

    def __init__(self, buffers: Buffers, send: Callable[[Json], None]) -> None:
        self._buffers = buffers
        self._send = send
        self._folders: dict[str, Worktree] = {}
        self._sent: Json = {"files": [], "cards": []}
        self._read_from: object = None

    def follow(self, uris: Iterable[str]) -> None:
        self._folders = {to_fs_path(uri) or "": tree for uri in uris if (tree := worktree_of(uri))}
        self._buffers.follow_whole({*self._folders.values()})
        self.update()

    def update(self) -> None:
        """This is called at each keystroke, and most of those change nothing here."""
        followers = [self._buffers.followers[tree] for tree in dict.fromkeys(self._folders.values())]
        typed = [self._typed_in(one) for one in followers]
        read_from = self._folders, typed, [(one.shared, one.clashes, one.cards) for one in followers]
        if read_from == self._read_from:
            return
        self._read_from = read_from
        files = [file for one, marks in zip(followers, typed, strict=True) for file in self._files(one, marks)]
        cards = {card.id: _as_json(card, one.tree) for one in followers for card in one.cards.waiting}
        if (now := {"files": files, "cards": [*cards.values()]}) != self._sent:
            self._sent = now
            self._send(now)

    def claim(self) -> list[Json]:
        """The waiting cards that no editor has told of yet."""
        followers = [self._buffers.followers[tree] for tree in self._folders.values()]
        cards = ((card, one.tree) for one in followers for card in one.cards.waiting)
        return [_as_json(card, tree) for card, tree in cards if is_first_to_tell(folder_for(tree), card)]

    def _typed_in(self, follower: Follower) -> dict[str, list[Neighbour]]:
        """Whom each marked buffer conflicts with. That is newer than what is known of the saved file."""
        buffers = (one for one in self._buffers.by_uri.values() if one.follower is follower and one.marks)
        return {one.path: _in_conflict(one.marks) for one in buffers}

    def _files(self, follower: Follower, typed: dict[str, list[Neighbour]]) -> Iterator[Json]:
        conflicts: dict[str, list[Neighbour]] = {}
        breaks: dict[str, str] = {}
        for clash in follower.clashes:
            if clash.breaks:
                breaks[clash.path] = clash.breaks
            else:
                conflicts.setdefault(clash.path, []).append(other_side(clash))
        conflicts = {path: others for path, others in (conflicts | typed).items() if others}
        shared = follower.shared
        folders = {os.path.realpath(one): one for one, tree in self._folders.items() if tree == follower.tree}
        for path in sorted({*conflicts, *breaks, *shared}):
            if path in conflicts:
                code, message = "conflict", f"Git will conflict with {wording.names(conflicts[path])}."
            elif path in breaks:
                code, message = "breaks", wording.plain(breaks[path])
            else:
                code, message = "nearby", f"Changed by {wording.names(shared[path])}."
            yield {"uri": _uri(Path(follower.tree.root, path), folders), "code": code, "message": message}


def _in_conflict(marks: list[Mark]) -> list[Neighbour]:
    return [*{mark.who.workspace: mark.who for mark in marks if mark.level == "conflict"}.values()]


def _uri(file: Path, folders: dict[str, str]) -> str:
    """As the editor knows the file, which may be through a link to its folder."""
    known = (Path(given, file.relative_to(real)) for real, given in folders.items() if file.is_relative_to(real))
    return next(known, file).as_uri()


def _as_json(card: WaitingCard, tree: Worktree) -> Json:
    uri = Path(tree.root).as_uri()
    return {
        "id": card.id,
        "severity": card.part.severity,
        "message": f"{wording.plain(card.part.message)} {wording.plain(card.part.next_step)}",
        "actions": [
            {"title": title, "command": f"podmate.{command}", "arguments": [{"uri": uri, **subject}]}
            for title, command, subject in actions_on(card)
        ],
    }
