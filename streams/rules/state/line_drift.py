"""When an episode's line numbers are brought up to date.

Each new line above a conflict moves it. Logging that at every save would more than double the log, so `evolve` only
notes that the numbers have moved, and a timer logs where they have got to.
"""

from datetime import datetime, timedelta

from schemas.domain.collisions import Collision
from schemas.domain.work import FileChange, Work, spans
from streams.rules.state.pod import SCREENS, Episode, Pod

SOONEST = timedelta(seconds=2)
AT_MOST_EVERY = timedelta(seconds=10)


def note(pod: Pod, workspace: str, files: tuple[FileChange, ...], before: Work, at: datetime) -> None:
    episodes = [*pod.episodes_of(workspace), *pod.episodes_of(SCREENS)]
    if not (episodes and files):
        return
    changed = {file.path: file for file in files}
    earlier = {file.path: spans(file.hunks) for file in before.changes.files if file.path in changed}
    for episode in episodes:
        for side in episode.collision.sides:
            if side.path in changed and side.workspace == workspace and _is_followed(episode):
                now = spans(changed[side.path].hunks)
                if now != earlier.get(side.path) and not set(side.lines) <= set(now):
                    rested = episode.renumbered_at + AT_MOST_EVERY if episode.renumbered_at else at
                    pod.drifting.setdefault(episode.id, max(at + SOONEST, rested))


def due(pod: Pod, now: datetime) -> list[str]:
    return [episode for episode, when in pod.drifting.items() if when <= now]


def is_to_be_logged(pod: Pod, episode: Episode, collision: Collision, now: datetime) -> bool:
    """Lines that only join or leave a collision are rare, and do not wait."""
    if when := pod.drifting.get(episode.id):
        return when <= now
    return _is_followed(episode) and _lines(collision) != _lines(episode.collision)


def _is_followed(episode: Episode) -> bool:
    """Those that have a card, or may get one when a mute or a dismissal ends."""
    collision = episode.collision
    return not (episode.gone or collision.held) and (collision.severity != "info" or episode.is_on_a_card)


def _lines(collision: Collision) -> dict[str, object]:
    return {side.workspace: side.lines for side in collision.sides if side.lines}
