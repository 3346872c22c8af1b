"""Asks every detector, so that no caller need know the kinds."""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from schemas.domain.collisions import Collision
from schemas.domain.kinds import KINDS, Kind
from schemas.domain.work import Work
from streams.rules.detectors.interface import Detector, Evidence, Key
from streams.rules.prediction.duplicates import marked
from streams.rules.prediction.workspace import Workspace

if TYPE_CHECKING:
    from streams.rules.state.pod import Pod

Keys = dict[Kind, frozenset[str]]


@cache
def detector(kind: Kind) -> Detector:
    """Imported at first use, so that `podmate check` loads no word lists."""
    found: Detector = import_module(f"{__package__}.{kind}").DETECTOR
    return found


@cache
def _seen_in(place: str) -> dict[Kind, Detector]:
    return {kind: detector(kind) for kind, traits in KINDS.items() if traits.seen_in == place}


def key_of(collision: Collision) -> Key:
    return detector(collision.kind).key(collision)


def between(
    first: Workspace, second: Workspace, evidence: Evidence, paths: frozenset[str] | None = None
) -> list[Collision]:
    """With `paths`, shared files are looked for only there. A pushed branch was there first, whenever it was read."""
    if second.work.checkout.pushed and not first.work.checkout.pushed:
        first, second = second, first
    found = list[Collision]()
    for kind, one in _seen_in("git").items() if first.shares_repo_with(second) else ():
        if one.between and paths and KINDS[kind].is_shared_file:
            met = one.between(first.narrowed(paths), second.narrowed(paths), evidence)
            found += (collision for collision in met if collision.path in paths)
        elif one.between:
            found += one.between(first, second, evidence)
    return marked(found)


def alone(workspace: Workspace, evidence: Evidence) -> list[Collision]:
    detectors = _seen_in("git").values()
    return marked([found for one in detectors if one.alone for found in one.alone(workspace, evidence)])


def resembling(workspace: Workspace, others: Collection[Workspace]) -> set[str]:
    tests = (one.resembles for one in _seen_in("git").values() if one.resembles)
    return {
        other.id for resembles in tests for other in others if other.id != workspace.id and resembles(workspace, other)
    }


def on_screens(pod: "Pod") -> list[Collision]:
    return [found for one in _seen_in("screens").values() if one.on_screens for found in one.on_screens(pod)]


def of_task(pod: "Pod", task: str) -> list[Collision]:
    return [found for one in _seen_in("tasks").values() if one.of_task for found in one.of_task(pod, task)]


def contests(work: Work) -> Keys:
    return {kind: keys for kind, one in _seen_in("git").items() if (keys := one.contests(work))}


def claims(workspace: Workspace, kind: Kind) -> frozenset[str]:
    if kind not in workspace.claims:
        workspace.claims[kind] = detector(kind).claims(workspace.work)
    return workspace.claims[kind]
