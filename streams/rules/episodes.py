"""The intervention stage: edge-triggered, so that one collision interrupts once.

An episode is one collision between the same parties about one thing. It fires when it opens at an interrupting
severity, and again only if that rises. When the collision goes or gets milder the episode stays, so an undo or a
rebase does not fire it twice. Only after the settle time does it close, and the next collision there is a new one.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Literal

from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import RANK, SEEN_ON_SCREENS, Collision
from streams.rules.cards import card_for
from streams.rules.decision import Decision
from streams.rules.learning import informed, quiet_for
from streams.rules.state import Episode, Pod

Key = tuple[str, str, frozenset[str]]


def reconcile(decision: Decision, found: Iterable[Collision], among: Callable[[Collision], bool]) -> None:
    """Bring the episodes that `among` picks in line with the collisions that there are now."""
    known = {
        key_of(episode.collision): episode for episode in decision.pod.episodes.values() if among(episode.collision)
    }
    for collision in list(found):
        episode = known.pop(key_of(collision), None)
        collision = informed(decision.pod, _continuing(collision, episode.collision) if episode else collision, episode)
        if episode and collision.conflict and episode.told == "critical" and not episode.told_conflict:
            # Memory made a warning critical. That git will now conflict is still news, and so a new episode.
            _close(decision, episode, "superseded")
            episode = None
        if episode is None:
            episode_id = decision.next_id()
            decision.emit(e.EpisodeOpened(episode_id, collision))
        else:
            episode_id = episode.id
            if episode.gone or _gist(collision) != _gist(episode.collision):
                decision.emit(e.CollisionChanged(episode_id, collision))
        _fire(decision, decision.pod.episodes[episode_id], collision)
    for episode in known.values():
        if not episode.gone:
            decision.emit(e.CollisionCleared(episode.id))


def fire_untold(decision: Decision) -> None:
    """After `interrupt_at` is lowered or a dismissal ends: cards for the open collisions that now deserve one."""
    for episode in list(decision.pod.episodes.values()):
        if not episode.gone:
            _fire(decision, episode, episode.collision)


def settled(pod: Pod, now: datetime) -> list[Episode]:
    since = now - timedelta(seconds=pod.settings.settle_seconds)
    on_screens = now - timedelta(seconds=pod.settings.screen_settle_seconds)
    return [
        episode
        for episode in pod.episodes.values()
        if episode.eased_at and episode.eased_at <= (on_screens if episode.collision.kind in SEEN_ON_SCREENS else since)
    ]


def close_settled(decision: Decision) -> None:
    for episode in settled(decision.pod, decision.at):
        _close(decision, episode, "resolved")
        if not episode.gone:
            # Something milder remains. Getting better is no reason to interrupt, but getting worse again is.
            severity = episode.collision.severity
            interrupts = RANK[severity] >= RANK[decision.pod.settings.interrupt_at]
            decision.emit(
                e.EpisodeOpened(decision.next_id(), episode.collision, severity if interrupts else None, follows=True)
            )


def _close(decision: Decision, episode: Episode, reason: Literal["resolved", "superseded"]) -> None:
    if episode.intervention:
        decision.emit(e.InterventionEnded(episode.intervention, reason))
    decision.emit(e.EpisodeClosed(episode.id))


def _fire(decision: Decision, episode: Episode, collision: Collision) -> None:
    rank = RANK[collision.severity]
    if rank >= RANK[decision.pod.settings.interrupt_at] and rank > RANK[episode.told]:
        if episode.intervention:
            decision.emit(e.InterventionEnded(episode.intervention, "superseded"))
        if quiet := quiet_for(decision.pod, collision):
            decision.emit(e.InterventionQuieted(episode.id, quiet.lesson, collision, quiet.member))
        else:
            decision.emit(e.InterventionRaised(decision.next_id(), episode.id, collision, card_for(collision)))


def key_of(collision: Collision) -> Key:
    """The workspaces imply the repository."""
    if collision.kind == "research":
        return research_key(collision.path, *collision.engineers)
    subject = "" if collision.kind == "task" else collision.path
    return collision.kind, subject, frozenset(side.workspace for side in collision.sides)


def research_key(path: str, editor: str, researcher: str) -> Key:
    """By member and file name, so the episode goes on when a file that was only seen on a screen is saved."""
    return "research", path.rpartition("/")[2], frozenset([f"{editor}/{researcher}"])


def _continuing(collision: Collision, earlier: Collision) -> Collision:
    """Keep what would otherwise depend on who reported last. But whoever makes it worse has come second to that."""
    if collision.kind not in ("file", "main"):
        return collision
    worse = (collision.conflict, RANK[collision.severity]) > (earlier.conflict, RANK[earlier.severity])
    in_order = collision.sides[0].workspace == earlier.sides[0].workspace
    sides = collision.sides if worse or in_order else collision.sides[::-1]
    return replace(collision, sides=sides, repo=earlier.repo, repo_id=earlier.repo_id)


def _gist(collision: Collision) -> tuple[object, ...]:
    """Line numbers move with every keystroke, and the log has them in the work itself."""
    return (
        collision.severity,
        collision.cause,
        collision.symbols,
        collision.seen_before,
        collision.path,
        collision.topic,
    )
