"""The `PodGraph` contract. Its fields are camelCase on the wire."""

from typing import Literal

from msgspec import Struct

from schemas.domain.collisions import Severity
from schemas.fields import Moment

NodeKind = Literal["engineer", "feature", "file", "collision", "intervention"]
EdgeKind = Literal["owns", "editing", "touches", "collides", "warns", "learned_from"]
NodeStatus = Literal["stable", "active", "risk", "learned"]
Mode = Literal["risk", "learning", "whole"]
Question = Literal["risks", "files", "intervention", "owner"]
Stage = Literal["observe", "store", "predict", "outcome", "adapt"]
ActivityKind = Literal["editing", "collision", "warns", "outcome", "learned_from"]


class _Contract(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Node(_Contract, frozen=True):
    """`label` is short, `name` is in full, and `summary` says why the node matters.

    `modes` are those that highlight it, and `rank` orders the risk paths from 1. `refs` are the ids of the episodes
    or interventions that were collapsed into it. A collision or an intervention can be `partOf` one of the `causes`.
    """

    id: str
    kind: NodeKind
    label: str
    name: str
    status: NodeStatus
    summary: str
    modes: tuple[Mode, ...]
    rank: int | None = None
    severity: Severity | None = None
    refs: tuple[str, ...] = ()
    part_of: str | None = None


class Cause(_Contract, frozen=True):
    """Several collisions that one change caused, and one card told of."""

    id: str
    label: str
    name: str
    summary: str


class Evidence(_Contract, frozen=True):
    """The lesson behind an edge, and the accepted, real outcome behind that, or with `by_git` the conflict."""

    lesson: str
    intervention: str
    member: str
    by_git: bool = False


class Edge(_Contract, frozen=True):
    id: str
    kind: EdgeKind
    source: str
    target: str
    strength: float
    modes: tuple[Mode, ...]
    evidence: Evidence | None = None


class Story(_Contract, frozen=True):
    """The first risk path, in three sentences."""

    happened: str
    did: str
    learned: str
    node_id: str


class Metric(_Contract, frozen=True):
    id: str
    label: str
    value: str
    detail: str


class LoopStep(_Contract, frozen=True):
    id: Stage
    label: str
    value: str
    detail: str
    status: Literal["idle", "active", "complete"]


class Activity(_Contract, frozen=True):
    """`badge` is a word for the row, finer than its kind."""

    id: str
    at: Moment
    badge: str
    kind: ActivityKind
    label: str
    detail: str
    node_id: str | None = None


class PodGraph(_Contract, frozen=True):
    pod_id: str
    generated_at: Moment
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    metrics: tuple[Metric, ...]
    loop: tuple[LoopStep, ...]
    activity: tuple[Activity, ...]
    story: Story | None = None
    causes: tuple[Cause, ...] = ()
