"""Puts the server's word on the pod into the store, and takes it out again."""

import time
from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations

from msgspec.structs import replace

from connectors.files.places import folded
from connectors.nearby.findings import CardUpdate, FileConflict, Notice, Silence
from connectors.nearby.store import Heard, Mutes, Nearby, Viewer
from schemas.codec import convert, decode, encode, plain
from schemas.domain.kinds import KINDS
from schemas.domain.mutes import Party
from schemas.domain.updates import Update
from schemas.domain.work import Checkout
from schemas.http.joining import Membership
from schemas.http.neighbours import Conflict, Neighbourhood, Place, Touch
from schemas.http.presence import BEHIND_WORDS

MOST_CLASHES = 100
"""Every hook call reads the list."""
FINAL_SECONDS = 3_600
"""A session that starts later than this after a card has closed never knew of it."""


def whole(parts: Iterable[Neighbourhood]) -> Neighbourhood | None:
    """A stream's first update, which is everything. None if the stream ends before it does."""
    touches = list[Touch]()
    for part in parts:
        touches += part.touches
        if part.complete:
            return replace(part, touches=tuple(touches))
    return None


def store(nearby: Nearby, part: Neighbourhood, membership: Membership, is_all: bool = False) -> None:
    """Call it while `nearby.writing()`."""
    db = nearby.db
    if is_all:
        db.execute("DELETE FROM remote")
        db.execute("DELETE FROM places")
    for place in part.places:
        db.execute("REPLACE INTO places VALUES (?, ?, ?)", (place.workspace, bool(place.notes), encode(place)))
    for one in part.touches:
        if one.current:
            names = (folded(one.path), one.old_path and folded(one.old_path))
            db.execute("REPLACE INTO remote VALUES (?, ?, ?, ?, ?)", (one.workspace, one.path, *names, encode(one)))
        else:
            db.execute("DELETE FROM remote WHERE workspace = ? AND file = ?", (one.workspace, one.path))
    if part.complete:
        _store_standing(nearby, part, membership.member)
    nearby.heard = Heard(membership.device, time.time())


def load(nearby: Nearby) -> Neighbourhood:
    with nearby.db:
        # Or the sidecar could write between the three.
        nearby.db.execute("BEGIN")
        places = tuple(decode(value, Place) for (value,) in nearby.db.execute("SELECT value FROM places"))
        touches = tuple(decode(value, Touch) for (value,) in nearby.db.execute("SELECT value FROM remote"))
        return replace(convert(nearby.read_fact("standing"), Neighbourhood), places=places, touches=touches)


def viewer(workspace: str, own: Checkout) -> Viewer:
    """A reviewer may still have the commits that we have rewritten, and those are no one's work now."""
    fetched_at = own.fetched_at.timestamp() if own.fetched_at else None
    commits = [*own.commits, *own.former]
    return Viewer(workspace, [*own.repo.marks], commits, own.branch, fetched_at, own.root, own.release)


def for_agents(updates: Iterable[Update]) -> list[CardUpdate]:
    """Whether to show a change is for its author to say, and not for their agent."""
    return [
        CardUpdate(
            one.key,
            one.message,
            one.command,
            [*one.workspaces],
            one.at.timestamp() + FINAL_SECONDS if one.final else None,
        )
        for one in updates
        if one.update != "asked"
    ]


def clash_in(conflict: Conflict, workspace: str, places: list[Place]) -> FileConflict | None:
    """As this workspace sees it. Once the first side has landed, only the second has anything left to do."""
    at = conflict.workspaces.index(workspace)
    if conflict.held or (conflict.landed and workspace != conflict.workspaces[-1]):
        return None
    rebases = conflict.rebases or (None, None)
    clash = FileConflict(
        conflict.paths[at], driver=conflict.driver, rebase=rebases[at], quiet=conflict.quiet, breaks=conflict.breaks
    )
    if conflict.landed or len(places) < 2:
        return clash._replace(checkout=conflict.local_main)
    other = places[1 - at]
    return clash._replace(
        workspace=other.workspace, member=other.member, branch=other.branch, their_rebase=rebases[1 - at]
    )


def _store_standing(nearby: Nearby, part: Neighbourhood, member: str) -> None:
    nearby.write_fact("standing", plain(replace(part, places=(), touches=(), cards=(), updates=())))
    nearby.updates = for_agents(part.updates)
    nearby.judged = plain(part.judged)
    nearby.behind = part.behind and BEHIND_WORDS[part.behind]
    nearby.db.execute("DELETE FROM conflicts")
    rows = [
        (mine, folded(path), other, conflict.driver, ours, theirs)
        for conflict in part.conflicts
        if not (conflict.quiet or conflict.breaks)
        for (mine, ours), (other, theirs) in permutations(
            zip(conflict.workspaces, conflict.rebases or (None, None), strict=False), 2
        )
        for path in (conflict.path, *conflict.paths)
    ]
    nearby.db.executemany("REPLACE INTO conflicts VALUES (?, ?, ?, ?, ?, ?)", rows)
    nearby.set_clashes({workspace: found[:MOST_CLASHES] for workspace, found in _clashes(nearby, part, member).items()})
    nearby.cards = [
        Notice(card.id, KINDS[card.kind].heading or "Card", card.message[:500], card.next_step[:500])
        for card in part.cards
    ]
    nearby.mutes = Mutes(member, plain(part.mutes)) if part.mutes else None
    left_out = {member, *(scope.value for scope in part.mutes if scope.kind == "teammate")}
    silent = (one for one in part.unseen if one.member not in left_out and one.why != "absent")
    nearby.silences = [
        Silence(one.member, one.checkout, one.reported_at.timestamp() if one.reported_at else None) for one in silent
    ]


def _clashes(nearby: Nearby, part: Neighbourhood, member: str) -> dict[str, list[FileConflict]]:
    """For each of the member's workspaces, the conflicts that would interrupt, to tell at a call of any kind."""

    @lru_cache(None)
    def locate(workspace: str) -> Place | None:
        row = nearby.db.execute("SELECT value FROM places WHERE workspace = ?", (workspace,)).fetchone()
        return decode(row[0], Place) if row else None

    found: dict[str, list[FileConflict]] = {}
    for conflict in part.conflicts:
        places = [*filter(None, map(locate, conflict.workspaces))]
        if conflict.quiet or len(places) < len(conflict.workspaces):
            continue
        parties = [Party(place.member, place.workspace, place.branch) for place in places]
        for ours in places:
            scopes = (scope for scope in part.mutes if not scope.marks or {*scope.marks} & {*ours.marks})
            is_wanted = ours.member == member and not any(
                one.matches(member, [conflict.path], parties) for one in scopes
            )
            if is_wanted and (clash := clash_in(conflict, ours.workspace, places)):
                found.setdefault(ours.workspace, []).append(clash)
    return found
