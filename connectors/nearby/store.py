"""A repository's store of nearby work. The sidecar writes who has work where, and hooks and MCP read it."""

import json
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from connectors.files.places import folded
from connectors.nearby.database import Database, Fact, as_json
from connectors.nearby.findings import CardUpdate, FileConflict, Neighbour, Notice, Silence

STALE_SECONDS = 15
MEMO_SECONDS = 86_400
TOLD_SECONDS = 30 * 86_400


class Viewer(NamedTuple):
    """One of our own worktrees, as the sidecar knows it."""

    workspace: str
    marks: list[str]
    commits: list[str]
    branch: str | None = None
    fetched_at: float | None = None
    root: str = ""
    release: str | None = None


class Heard(NamedTuple):
    """When the server last answered this device."""

    device: str
    at: float


class Inlet(NamedTuple):
    """Where the sidecar takes coding agents' research."""

    port: int
    secret: str


class Mutes(NamedTuple):
    """`scopes` are the member's, as JSON."""

    member: str
    scopes: list[Any]


class Memo(NamedTuple):
    """What a hook worked out for itself, as JSON, with the stamp of what it had read."""

    stamp: Any = None
    value: Any = None
    at: float = 0


class Nearby(Database):
    local_at = Fact[float](lambda at: at or 0)
    """When the sidecar last vouched for this machine's worktrees."""
    remote_at = Fact[float](lambda at: at or 0)
    """The same, for the pod's work."""
    asked_at = Fact[float](lambda at: at or 0)
    """When a hook last asked the server itself."""

    is_whole = Fact[bool](bool)
    """Whether the sidecar read all of every worktree."""
    marks = Fact[list[str]](lambda marks: marks or [])
    own_workspaces = Fact[list[str]](lambda workspaces: workspaces or [])
    inlet = Fact[Inlet | None](lambda inlet: inlet and Inlet(**inlet))

    heard = Fact[Heard | None](lambda heard: heard and Heard(**heard))
    behind = Fact[str | None](lambda sentence: sentence)
    cards = Fact[list[Notice]](lambda cards: [Notice(**card) for card in cards or ()])
    mutes = Fact[Mutes | None](lambda mutes: mutes and Mutes(**mutes))
    own_mutes = Fact[list[Any]](lambda mutes: mutes or [])
    """Those that were set with no server, as JSON."""
    updates = Fact[list[CardUpdate]](lambda updates: [CardUpdate(**one) for one in updates or ()])
    own_updates = Fact[list[CardUpdate]](lambda updates: [CardUpdate(**one) for one in updates or ()])
    """Those of the pod that runs on this machine."""
    judged = Fact[list[Any]](lambda verdicts: verdicts or [])
    own_judged = Fact[list[Any]](lambda verdicts: verdicts or [])
    """The verdicts on pairs of work, as JSON: the server's, and those of the pod on this machine."""
    silences = Fact[list[Silence]](lambda silences: [Silence(**one) for one in silences or ()])

    @property
    def is_watched(self) -> bool:
        return abs(time.time() - self.local_at) < STALE_SECONDS

    @property
    def is_connected(self) -> bool:
        return abs(time.time() - self.remote_at) < STALE_SECONDS

    def viewer(self, root: str) -> Viewer | None:
        found = self.read_fact(f"viewer {root}")
        return Viewer(**found) if found else None

    def set_viewer(self, root: str, viewer: Viewer | None) -> None:
        self.write_fact(f"viewer {root}", viewer)

    def local(self, root: str, path: str) -> list[Neighbour]:
        """The work of this worktree's siblings in a file."""
        rows = self.db.execute("SELECT value FROM local WHERE viewer = ? AND path = ?", (folded(root), folded(path)))
        return [Neighbour(**json.loads(value)) for (value,) in rows]

    def files_digest(self) -> int:
        """Within one process, it changes when anyone's work takes up a file or leaves one."""
        asked = "SELECT workspace, path FROM local UNION ALL SELECT workspace, file FROM remote"
        return hash(tuple(self.db.execute(asked)))

    def update_local(self, root: str, other: str, before: dict[str, Neighbour], after: dict[str, Neighbour]) -> None:
        """What one worktree sees of another, by path."""
        pair = folded(root), folded(other)
        gone = [(*pair, name) for name in before.keys() - after.keys()]
        self.db.executemany("DELETE FROM local WHERE viewer = ? AND workspace = ? AND path = ?", gone)
        rows = [(*pair, name, as_json(one)) for name, one in after.items() if before.get(name) != one]
        self.db.executemany("REPLACE INTO local (viewer, workspace, path, value) VALUES (?, ?, ?, ?)", rows)

    def forget_local(self, with_viewers: bool) -> None:
        self.local_at = 0
        self.db.execute("DELETE FROM local")
        self.db.execute("DELETE FROM told WHERE at < ?", (time.time() - TOLD_SECONDS,))
        if with_viewers:
            self.db.execute("DELETE FROM facts WHERE name GLOB 'viewer *'")

    def clashes(self, workspace: str) -> list[FileConflict]:
        """The conflicts that the server knows this workspace to be in."""
        return [FileConflict(**clash) for clash in self.read_fact(f"clashes {workspace}") or ()]

    def set_clashes(self, by_workspace: dict[str, list[FileConflict]]) -> None:
        self.db.execute("DELETE FROM facts WHERE name GLOB 'clashes *'")
        for workspace, clashes in by_workspace.items():
            self.write_fact(f"clashes {workspace}", clashes)

    def memo(self, name: str) -> Memo:
        row = self.db.execute("SELECT stamp, value, at FROM memos WHERE name = ?", (folded(name),)).fetchone()
        return Memo(json.loads(row[0]), json.loads(row[1]), row[2]) if row else Memo()

    def keep_memos(self, memos: Iterable[tuple[str, object, object]]) -> None:
        """Each is a name, a stamp and a value."""
        now = time.time()
        rows = [(folded(name), as_json(stamp), as_json(value), now) for name, stamp, value in memos]
        with self.writing() as db:
            db.executemany("REPLACE INTO memos VALUES (?, ?, ?, ?)", rows)
            db.execute("DELETE FROM memos WHERE at < ?", (now - MEMO_SECONDS,))
            db.execute("DELETE FROM told WHERE at < ?", (now - TOLD_SECONDS,))
