"""The editor's open files, each with its marks. Everything here runs in the event loop, and waits for nothing."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pygls.uris import to_fs_path

from connectors.files.places import Worktree, files_at, worktree_around
from podmate.laptop.editor.following import Follower
from podmate.laptop.editor.marks import Mark, marks_in
from podmate.laptop.editor.rivals import Rivals
from schemas.errors import PodmateError


@dataclass
class Buffer:
    uri: str
    path: str
    follower: Follower
    text: str
    version: int
    marks: list[Mark] = field(default_factory=list)
    is_stale: bool = False
    marking: "asyncio.Task[None] | None" = None


def file_of(uri: str) -> tuple[Worktree, str] | None:
    """None for what is not a file in a worktree. A link stands for the file that it leads to."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    found = files_at(path) if path and "\0" not in path else []
    return found[-1] if found else None


def worktree_of(uri: str) -> Worktree | None:
    """None for what is not a folder in a worktree."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return worktree_around(os.path.realpath(path)) if path and os.path.isdir(path) else None


class Buffers:
    """`on_marked` is given the buffer, and the text and version that its marks are for. `on_news` hears of all news."""

    def __init__(
        self,
        on_marked: Callable[[Buffer, str, int], None],
        on_news: Callable[[], None],
        on_trouble: Callable[[str], None],
    ) -> None:
        self.by_uri: dict[str, Buffer] = {}
        self.followers: dict[Worktree, Follower] = {}
        self._on_marked = on_marked
        self._on_news = on_news
        self._on_trouble = on_trouble

    def open(self, uri: str, text: str, version: int) -> None:
        if (file := file_of(uri)) is None:
            return
        tree, path = file
        self.by_uri[uri] = Buffer(uri, path, self._follower(tree), text, version)
        self.followers[tree].paths |= {path}
        self._mark(self.by_uri[uri])

    def change(self, uri: str, text: str, version: int) -> None:
        if buffer := self.by_uri.get(uri):
            buffer.text = text
            buffer.version = version
            self._mark(buffer)

    def close(self, uri: str) -> None:
        if buffer := self.by_uri.pop(uri, None):
            follower = buffer.follower
            follower.paths = frozenset(one.path for one in self.by_uri.values() if one.follower is follower)
            self._drop_idle()
            self._on_news()

    def follow_whole(self, trees: set[Worktree]) -> None:
        """These are followed even with no file open."""
        for tree in {*trees, *self.followers}:
            self._follower(tree).is_whole = tree in trees
        self._drop_idle()

    def _follower(self, tree: Worktree) -> Follower:
        if tree not in self.followers:
            self.followers[tree] = Follower(tree, _in_loop(partial(self._mark_all, tree)), _in_loop(self._on_trouble))
        return self.followers[tree]

    def _drop_idle(self) -> None:
        for follower in [one for one in self.followers.values() if not (one.paths or one.is_whole)]:
            self.followers.pop(follower.tree).close()

    def _mark_all(self, tree: Worktree) -> None:
        for buffer in self.by_uri.values():
            if buffer.follower.tree == tree:
                self._mark(buffer)
        self._on_news()

    def _mark(self, buffer: Buffer) -> None:
        """Keys that are pressed while the marks are being worked out are dealt with together."""
        buffer.is_stale = True
        if buffer.marking is None or buffer.marking.done():
            buffer.marking = asyncio.create_task(self._catch_up(buffer))

    async def _catch_up(self, buffer: Buffer) -> None:
        while buffer.is_stale:
            buffer.is_stale = False
            text = buffer.text
            version = buffer.version
            rivals = buffer.follower.rivals.get(buffer.path, Rivals())
            breaks = buffer.follower.saved_marks(buffer.path)
            try:
                marks = await asyncio.to_thread(marks_in, text, rivals, breaks) if rivals.parties or breaks else []
            except (PodmateError, OSError) as error:
                self._on_trouble(str(error))
                continue
            if self.by_uri.get(buffer.uri) is buffer and (marks or buffer.marks):
                buffer.marks = marks
                self._on_marked(buffer, text, version)
                self._on_news()


def _in_loop(job: Callable[..., None]) -> Callable[..., None]:
    """For a follower's threads, which may outlive the loop."""
    loop = asyncio.get_running_loop()

    def call(*arguments: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(job, *arguments)

    return call
