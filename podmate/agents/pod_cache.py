"""The conflicts that the sidecar lists for the hooks, so that an agent hears of one without going back to its file."""

from functools import lru_cache

from connectors.hooks.cache import Cache
from connectors.hooks.wording import Clash
from schemas.mutes import Party
from schemas.neighbours import Neighbourhood

MOST_KEPT = 100
"""Every hook call reads the list."""


def clashes(cache: Cache, part: Neighbourhood, member: str) -> dict[str, list[Clash]]:
    """For each of the member's workspaces, the conflicts that would interrupt. The cache must have the places."""
    found: dict[str, list[Clash]] = {}
    locate = lru_cache(None)(cache.place)
    for conflict in part.conflicts:
        places = [*filter(None, map(locate, conflict.workspaces))]
        if conflict.quiet or conflict.held or len(places) < len(conflict.workspaces):
            continue
        parties = [Party(place.member, place.workspace, place.branch) for place in places]
        for ours, path in zip(places, conflict.paths, strict=True):
            # Once the first side has landed, only the second has anything left to do.
            if ours.member != member or (conflict.landed and ours is not places[-1]):
                continue
            scopes = (scope for scope in part.mutes if not scope.marks or {*scope.marks} & {*ours.marks})
            if not any(scope.matches(member, [conflict.path], parties) for scope in scopes):
                other = None if conflict.landed else next((place for place in places if place is not ours), None)
                clash = Clash(path, other.workspace, other.member, other.branch) if other else Clash(path)
                found.setdefault(ours.workspace, []).append(clash)
    return {workspace: every[:MOST_KEPT] for workspace, every in found.items()}
