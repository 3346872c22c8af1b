"""The only way that `evolve` stores an episode, so that the pod's indexes of them stay true."""

from datetime import datetime

from msgspec.structs import replace

from schemas.domain.collisions import RANK, Collision
from schemas.domain.kinds import SEEN_ON_SCREENS
from streams.rules.state.pod import SCREENS, Episode, Pod


def file(pod: Pod, episode: Episode) -> None:
    earlier = pod.episodes.get(episode.id)
    before, now = _parties(earlier.collision) if earlier else [], _parties(episode.collision)
    if left := [party for party in before if party not in now]:
        # The episode has gone with a branch to another worktree, and what it leaves behind may still collide.
        mark_stale(pod, before)
        _unfile(pod, episode.id, left)
    for party in now:
        if party not in before:
            pod.filed.setdefault(party, {})[episode.id] = None
    pod.episodes[episode.id] = episode
    if episode.eased_at:
        pod.easing[episode.id] = None
    else:
        pod.easing.pop(episode.id, None)


def update(pod: Pod, episode_id: str, at: datetime, **changes: object) -> None:
    if episode_id in pod.episodes:
        episode = replace(pod.episodes[episode_id], **changes)
        # Work that is held back has not got any better, and its members must not be told again when it returns.
        eased = episode.gone or (not episode.collision.held and RANK[episode.collision.severity] < RANK[episode.told])
        file(pod, replace(episode, eased_at=(episode.eased_at or at) if eased else None))


def discard(pod: Pod, episode_id: str) -> None:
    if episode := pod.episodes.pop(episode_id, None):
        _unfile(pod, episode_id, _parties(episode.collision))
        pod.easing.pop(episode_id, None)
        pod.drifting.pop(episode_id, None)


def mark_stale(pod: Pod, parties: list[str]) -> None:
    pod.stale |= {party: None for party in parties if party in pod.workspaces}


def mark_stale_at(pod: Pod, path: str) -> None:
    """What the pod knows of this file has changed."""
    fresh = [party for party in pod.filed if party not in pod.stale]
    mark_stale(pod, [party for party in fresh if any(one.collision.path == path for one in pod.episodes_of(party))])


def _parties(collision: Collision) -> list[str]:
    if collision.kind in SEEN_ON_SCREENS:
        return [SCREENS]
    return [*dict.fromkeys(side.workspace for side in collision.sides)]


def _unfile(pod: Pod, episode_id: str, parties: list[str]) -> None:
    for party in parties:
        del pod.filed[party][episode_id]
        if not pod.filed[party]:
            del pod.filed[party]
