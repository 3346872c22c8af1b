"""Tells a new, separate collision in a file from the one that its members know of.

Line numbers in a member's own copy move as they type. So a conflict is known by its lines in the base, and after a
rebase by the hashes of the edit and of the lines around it. A shared function is known by its name.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from schemas.domain.collisions import Collision, Side
from schemas.domain.kinds import SEEN_IN_GIT
from schemas.domain.work import ANCHOR_WIDTH, spans
from streams.rules.state.pod import Pod, Spot

KEPT = 200


def with_present(pod: Pod, known: tuple[Spot, ...], collision: Collision, at: datetime) -> tuple[Spot, ...]:
    """What is contested now, and what was until lately, since an undo may bring that back."""
    if collision.kind not in SEEN_IN_GIT or collision.held:
        return known
    present = dict.fromkeys([*_names(collision), *(spot for side in _hunks(pod, collision) for spot in side)])
    past = (replace(spot, until=spot.until or at) for spot in _recent(pod, known, at) if spot not in present)
    return (*present, *past)[:KEPT]


def has_another(pod: Pod, known: tuple[Spot, ...], collision: Collision, at: datetime) -> bool:
    """An edit that grows, or a second one within a teammate's long edit, is still the same conflict."""
    if not known:
        return False
    recent = _recent(pod, known, at)
    if not {spot.name for spot in _names(collision)} <= {spot.name for spot in recent}:
        return True
    hunks = [spot for spot in recent if not spot.name]
    sides = _hunks(pod, collision)
    return bool(hunks and sides) and all(any(not _is_among(spot, hunks) for spot in side) for side in sides)


def _recent(pod: Pod, known: Iterable[Spot], at: datetime) -> list[Spot]:
    since = at - timedelta(seconds=pod.settings.settle_seconds)
    return [spot for spot in known if spot.until is None or spot.until > since]


def _names(collision: Collision) -> list[Spot]:
    names = [collision.cause] if collision.conflict else [f"{symbol}()" for symbol in collision.symbols]
    return [Spot(name) for name in names]


def _hunks(pod: Pod, collision: Collision) -> list[list[Spot]]:
    sides = collision.sides[-1:] if collision.landed else collision.sides
    return [[*_hunks_of(pod, side)] for side in sides] if collision.cause == "same_lines" else []


def _hunks_of(pod: Pod, side: Side) -> Iterator[Spot]:
    workspace = pod.workspaces.get(side.workspace)
    if workspace and (file := workspace.footprint.present.get(side.path)):
        for hunk, (first, last) in zip(file.hunks, spans(file.hunks), strict=True):
            if any(first <= end and start <= last for start, end in side.lines):
                edges = filter(None, (hunk.anchors[:ANCHOR_WIDTH], hunk.anchors[-ANCHOR_WIDTH:]))
                yield Spot("", file.base_digest, hunk.start, hunk.end, (hunk.digest, *edges))


def _is_among(spot: Spot, known: list[Spot]) -> bool:
    return any(
        spot.start <= other.end and other.start <= spot.end
        if spot.base == other.base
        else not set(spot.hashes).isdisjoint(other.hashes)
        for other in known
    )
