"""An agent that works as a member is not told of what that member has muted."""

import msgspec

from connectors.nearby.findings import Neighbour
from connectors.nearby.store import Mutes, Nearby, Viewer
from schemas.domain.mutes import Party, Scope


def without_muted(neighbours: list[Neighbour], viewer: Viewer, nearby: Nearby, mutes: Mutes) -> list[Neighbour]:
    member = mutes.member
    scopes = [
        one for one in msgspec.convert(mutes.scopes, list[Scope]) if not one.marks or {*one.marks} & {*viewer.marks}
    ]

    def is_muted(one: Neighbour) -> bool:
        beside = None if one.member else nearby.viewer(one.workspace)
        theirs = Party(one.member or member, beside.workspace if beside else one.workspace, one.branch)
        parties = [Party(member, viewer.workspace, viewer.branch), *([theirs] if one.workspace else [])]
        return any(scope.matches(member, [one.path], parties) for scope in scopes)

    return [one for one in neighbours if not is_muted(one)]
