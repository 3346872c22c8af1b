"""Puts the server's word on the pod into the hooks' cache, and takes it out again."""

import time
from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations

from msgspec.structs import replace

from connectors.hooks.cache import Cache, Viewer
from connectors.hooks.findings import Clash, Notice, Silence
from connectors.hooks.places import folded
from schemas.api import Membership
from schemas.codec import convert, decode, encode, plain
from schemas.mutes import Party
from schemas.neighbours import Conflict, Neighbourhood, Place, Touch
from schemas.presence import BEHIND_WORDS
from schemas.work import Checkout

MOST_CLASHES = 100
"""Every hook call reads the list."""


def whole(parts: Iterable[Neighbourhood]) -> Neighbourhood | None:
    """A stream's first update, which is everything. None if the stream ends before it does."""
    touches = list[Touch]()
    for part in parts:
        touches += part.touches
        if part.complete:
            return replace(part, touches=tuple(touches))
    return None


def store(cache: Cache, part: Neighbourhood, membership: Membership, is_all: bool = False) -> None:
    """Call it while `cache.writing()`."""
    db = cache.db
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
        _store_standing(cache, part, membership.member)
    cache.put("known", [membership.device, time.time()])


def load(cache: Cache) -> Neighbourhood:
    with cache.db:
        # Or the sidecar could write between the three.
        cache.db.execute("BEGIN")
        places = tuple(decode(value, Place) for (value,) in cache.db.execute("SELECT value FROM places"))
        touches = tuple(decode(value, Touch) for (value,) in cache.db.execute("SELECT value FROM remote"))
        return replace(convert(cache.get("standing"), Neighbourhood), places=places, touches=touches)


def viewer(workspace: str, own: Checkout) -> Viewer:
    """A reviewer may still have the commits that we have rewritten, and those are no one's work now."""
    fetched_at = own.fetched_at.timestamp() if own.fetched_at else None
    commits = [*own.commits, *own.former]
    return Viewer(workspace, [*own.repo.marks], commits, own.branch, fetched_at, own.root, own.release)


def clash_in(conflict: Conflict, workspace: str, places: list[Place]) -> Clash | None:
    """As this workspace sees it. Once the first side has landed, only the second has anything left to do."""
    at = conflict.workspaces.index(workspace)
    if conflict.held or (conflict.landed and workspace != conflict.workspaces[-1]):
        return None
    rebases = conflict.rebases or (None, None)
    clash = Clash(conflict.paths[at], driver=conflict.driver, rebase=rebases[at], quiet=conflict.quiet)
    if conflict.landed or len(places) < 2:
        return clash
    other = places[1 - at]
    return clash._replace(
        workspace=other.workspace, member=other.member, branch=other.branch, their_rebase=rebases[1 - at]
    )


def _store_standing(cache: Cache, part: Neighbourhood, member: str) -> None:
    cache.put("standing", plain(replace(part, places=(), touches=(), cards=())))
    cache.put("behind", part.behind and BEHIND_WORDS[part.behind])
    cache.db.execute("DELETE FROM conflicts")
    rows = [
        (mine, folded(path), other, conflict.driver, ours, theirs)
        for conflict in part.conflicts
        if not conflict.quiet
        for (mine, ours), (other, theirs) in permutations(
            zip(conflict.workspaces, conflict.rebases or (None, None), strict=False), 2
        )
        for path in (conflict.path, *conflict.paths)
    ]
    cache.db.executemany("REPLACE INTO conflicts VALUES (?, ?, ?, ?, ?, ?)", rows)
    cache.db.execute("DELETE FROM facts WHERE name GLOB 'clashes *'")
    for workspace, found in _clashes(cache, part, member).items():
        cache.put(f"clashes {workspace}", found[:MOST_CLASHES])
    cache.put("cards", [Notice(card.id, card.kind, card.message[:500], card.next_step[:500]) for card in part.cards])
    cache.put("mutes", [member, plain(part.mutes)] if part.mutes else None)
    left_out = {member, *(scope.value for scope in part.mutes if scope.kind == "teammate")}
    silent = (one for one in part.unseen if one.member not in left_out and one.why != "absent")
    cache.put(
        "unseen",
        [Silence(one.member, one.checkout, one.reported_at.timestamp() if one.reported_at else None) for one in silent],
    )


def _clashes(cache: Cache, part: Neighbourhood, member: str) -> dict[str, list[Clash]]:
    """For each of the member's workspaces, the conflicts that would interrupt, to tell at a call of any kind."""

    @lru_cache(None)
    def locate(workspace: str) -> Place | None:
        row = cache.db.execute("SELECT value FROM places WHERE workspace = ?", (workspace,)).fetchone()
        return decode(row[0], Place) if row else None

    found: dict[str, list[Clash]] = {}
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
