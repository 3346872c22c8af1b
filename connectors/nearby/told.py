"""Once per episode: what each agent's session has been told already.

An episode is another workspace's work in one file, for as long as it stays there. It is news when it is first seen, and
again as it gets worse: when it cannot be compared, and when it conflicts. Where edits are denied, it also stops one
edit, even after a read has told of it.
"""

import time

from connectors.files.places import folded
from connectors.nearby.findings import FileConflict, Neighbour
from connectors.nearby.store import Nearby


def news(
    nearby: Nearby, session: str, subject: str, neighbours: list[Neighbour], deny: bool, may_tell: bool
) -> list[Neighbour]:
    """The neighbours to tell of, noted as told. Call it while `nearby.writing()`."""
    subject = folded(subject)
    found = []
    asked = "SELECT workspace, since, gravity, denied FROM told WHERE subject = ? AND session = ?"
    known = {workspace: rest for workspace, *rest in nearby.db.execute(asked, (subject, session))}
    for neighbour in neighbours:
        workspace = folded(neighbour.workspace)
        since, gravity, denied = known.get(workspace, (None, 0, False))
        fresh = since is None or neighbour.since not in ("", since)
        if fresh or neighbour.gravity > gravity:
            since = neighbour.since or since or ""
            gravity = neighbour.gravity
            denied = False
        elif denied or not deny:
            continue
        if deny or may_tell:
            found.append(neighbour)
            row = (session, subject, workspace, since, gravity, deny, time.time())
            nearby.db.execute("REPLACE INTO told VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return found


def forget(nearby: Nearby, subject: str, cleared: list[str]) -> None:
    """These worktrees have no work there now. Without the sidecar, nothing else would show that it came back."""
    subject = folded(subject)
    gone = set(map(folded, cleared))
    told = nearby.db.execute("SELECT DISTINCT workspace FROM told WHERE subject = ?", (subject,)).fetchall()
    for (workspace,) in told:
        if workspace in gone:
            nearby.db.execute("DELETE FROM told WHERE subject = ? AND workspace = ?", (subject, workspace))


def new_clashes(nearby: Nearby, session: str, root: str, clashes: list[FileConflict]) -> list[FileConflict]:
    """This worktree's conflicts that the session has not heard of, noted as told. One that ends is forgotten."""
    subject = f"clashes {folded(root)}"
    now = {ascii(clash.key): clash for clash in clashes}
    asked = "SELECT workspace FROM told WHERE subject = ? AND session = ?"
    if now.keys() == {key for (key,) in nearby.db.execute(asked, (subject, session))}:
        return []
    with nearby.writing() as db:
        known = {key for (key,) in db.execute(asked, (subject, session))}
        db.execute("DELETE FROM told WHERE subject = ? AND session = ?", (subject, session))
        rows = [(session, subject, key, time.time()) for key in now]
        db.executemany("INSERT INTO told VALUES (?, ?, ?, '', 1, 0, ?)", rows)
    return [clash for key, clash in now.items() if key not in known]


def is_first(nearby: Nearby, session: str, subject: str, workspace: str = "") -> bool:
    """Whether this is the first time that the session meets it."""
    row = (session, folded(subject), workspace, time.time())
    return bool(nearby.db.execute("INSERT OR IGNORE INTO told VALUES (?, ?, ?, '', 0, 0, ?)", row).rowcount)


def met(nearby: Nearby, session: str, subject: str) -> list[str]:
    """The workspaces that `is_first` has noted, the latest first."""
    asked = "SELECT workspace FROM told WHERE subject = ? AND session = ? ORDER BY at DESC"
    return [workspace for (workspace,) in nearby.db.execute(asked, (folded(subject), session))]


def start_afresh(nearby: Nearby, session: str) -> None:
    nearby.db.execute("DELETE FROM told WHERE session = ?", (session,))
