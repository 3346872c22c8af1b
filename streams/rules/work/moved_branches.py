"""Keeps a card with its branches as they move between the worktrees of one clone."""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas.domain.collisions import Collision
from schemas.domain.kinds import KINDS
from streams.rules.detectors import table
from streams.rules.detectors.interface import Evidence
from streams.rules.episodes.continuity import branches_left, branches_of
from streams.rules.episodes.lifecycle import take_over
from streams.rules.prediction.workspace import Workspace
from streams.rules.state.decision import Decision
from streams.rules.state.local_main import is_one_clone
from streams.rules.state.pod import Episode, Pod


def follow(decision: Decision, before: Workspace, cleared: list[Episode]) -> None:
    """The worktree that has a branch now may have reported before the one that had it, and so begun an episode."""
    pod = decision.pod
    if not (told := [one for one in cleared if one.told and one.gone]):
        return
    others = (one for one in pod.workspaces.values() if one.shares_clone_with(before))
    begun = (one for other in others for one in pod.episodes_of(other.id) if not (one.told or one.gone))
    undone = {branches_of(one.collision) for one in told if one.collision.unpushed}
    twins = {branches_of(one.collision): one for one in begun}
    twins |= {key: one for one in [*twins.values()] for key in branches_left(one.collision) if key in undone}
    for episode in told:
        landed = (key for key in branches_left(episode.collision) if key in twins and twins[key].collision.unpushed)
        if key := next((key for key in (branches_of(episode.collision), *landed) if key in twins), None):
            twin = twins[key]
            twins = {key: one for key, one in twins.items() if one is not twin}
            take_over(decision, episode, twin)


def side_by_side(pod: Pod, workspace: Workspace, evidence: Evidence) -> Iterator[Collision]:
    """Two branches of one worktree are compared only if they have had a card, which then waits as parked."""
    if not workspace.parked:
        return
    lines = {line.work.checkout.branch: line for line in workspace.parked[::-1]}
    lines[workspace.work.checkout.branch] = replace(workspace, work=replace(workspace.work, parked=()))
    found = {}
    for earlier in _told_in_clone(pod, workspace):
        first, second = (lines.get(side.branch) if side.branch else None for side in earlier.sides)
        for collision in table.between(first, second, evidence) if first and second and first is not second else ():
            if branches_of(collision) == branches_of(earlier):
                found[table.key_of(collision)] = collision
    yield from found.values()


def _told_in_clone(pod: Pod, workspace: Workspace) -> Iterator[Collision]:
    """A worktree that was removed is of no clone any more."""
    for party in [party for party in pod.filed if party.startswith(f"{workspace.member}/")]:
        if party not in pod.workspaces or is_one_clone(pod, workspace, pod.workspaces[party]):
            for episode in pod.episodes_of(party):
                collision = episode.collision
                is_a_pair = KINDS[collision.kind].pairs_checkouts and len(collision.engineers) == 1
                is_over = collision.landed or (collision.breakage and collision.breakage.merged)
                is_own = not any(side.pushed_at for side in collision.sides) and party == collision.sides[0].workspace
                if episode.told and is_a_pair and is_own and not is_over:
                    yield collision
