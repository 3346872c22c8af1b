"""Once per episode: what each agent's session has been told already.

An episode is another workspace's work in one file, for as long as it stays there. It is news when it is first seen, and
once more if it becomes a conflict. Where edits are denied, it also stops one edit, even after a read has told of it.
"""

import time

from connectors.hooks.cache import Cache, Neighbour
from connectors.hooks.places import folded
from connectors.hooks.wording import Clash


def news(
    cache: Cache, session: str, subject: str, neighbours: list[Neighbour], deny: bool, may_tell: bool
) -> list[Neighbour]:
    """The neighbours to tell of, noted as told. Call it while `cache.writing()`."""
    subject, found = folded(subject), []
    asked = "SELECT workspace, since, conflict, denied FROM told WHERE subject = ? AND session = ?"
    known = {workspace: rest for workspace, *rest in cache.db.execute(asked, (subject, session))}
    for neighbour in neighbours:
        workspace = folded(neighbour.workspace)
        since, conflict, denied = known.get(workspace, (None, False, False))
        fresh = since is None or neighbour.since not in ("", since)
        if fresh or (neighbour.conflict and not conflict):
            since, conflict, denied = neighbour.since or since or "", neighbour.conflict, False
        elif denied or not deny:
            continue
        if deny or may_tell:
            found.append(neighbour)
            row = (session, subject, workspace, since, conflict, deny, time.time())
            cache.db.execute("REPLACE INTO told VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return found


def forget(cache: Cache, subject: str, cleared: list[str]) -> None:
    """These worktrees have no work there now. Without the sidecar, nothing else would show that it came back."""
    subject, gone = folded(subject), set(map(folded, cleared))
    told = cache.db.execute("SELECT DISTINCT workspace FROM told WHERE subject = ?", (subject,)).fetchall()
    for (workspace,) in told:
        if workspace in gone:
            cache.db.execute("DELETE FROM told WHERE subject = ? AND workspace = ?", (subject, workspace))


def new_clashes(cache: Cache, session: str, root: str, clashes: list[Clash]) -> list[Clash]:
    """This worktree's conflicts that the session has not heard of, noted as told. One that ends is forgotten."""
    subject, now = f"clashes {folded(root)}", {ascii(clash[:2]): clash for clash in clashes}
    asked = "SELECT workspace FROM told WHERE subject = ? AND session = ?"
    if now.keys() == {key for (key,) in cache.db.execute(asked, (subject, session))}:
        return []
    with cache.writing() as db:
        known = {key for (key,) in db.execute(asked, (subject, session))}
        db.execute("DELETE FROM told WHERE subject = ? AND session = ?", (subject, session))
        rows = [(session, subject, key, time.time()) for key in now]
        db.executemany("INSERT INTO told VALUES (?, ?, ?, '', 1, 0, ?)", rows)
    return [clash for key, clash in now.items() if key not in known]


def is_new_card(cache: Cache, session: str, card: str) -> bool:
    row = (session, f"card {card}", time.time())
    return bool(cache.db.execute("INSERT OR IGNORE INTO told VALUES (?, ?, '', '', 0, 0, ?)", row).rowcount)
