"""A coding agent is not told of what its member has muted."""

import time
from collections.abc import Callable

import msgspec

from connectors.nearby.findings import FileConflict, Neighbour
from connectors.nearby.store import Nearby, Viewer
from schemas.domain.mutes import Mute, Party, Scope


def muting(nearby: Nearby, root: str, in_pod: Viewer | None) -> Callable[[Neighbour | FileConflict], bool]:
    """By the mutes that were set with no server, and for a worktree that is `in_pod` by the pod's too."""
    viewer = in_pod or nearby.viewer(root) or Viewer("", [], [])
    own = msgspec.convert(nearby.own_mutes, list[Mute])
    member = own[0].member if own else ""
    scopes = [mute.scope for mute in own if not mute.until or mute.until.timestamp() > time.time()]
    if in_pod and (shared := nearby.mutes):
        member = shared.member
        scopes += (
            one
            for one in msgspec.convert(shared.scopes, list[Scope])
            if not one.marks or {*one.marks} & {*viewer.marks}
        )

    def is_muted(one: Neighbour | FileConflict) -> bool:
        beside = None if one.member else nearby.viewer(one.workspace)
        workspace = beside.workspace if beside else one.workspace
        theirs = Party(one.member or member, workspace, one.branch, one.checkout if one.pushed else None)
        parties = [Party(member, viewer.workspace, viewer.branch), *([theirs] if one.workspace else [])]
        return any(scope.matches(member, [one.path], parties) for scope in scopes)

    return is_muted
