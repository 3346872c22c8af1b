"""The `PodGraph` contract. Its fields are camelCase on the wire."""

from typing import Literal

from msgspec import Struct

from schemas.fields import Moment

NodeKind = Literal["engineer", "feature", "file", "collision", "intervention"]
EdgeKind = Literal["owns", "editing", "touches", "collides", "warns", "learned_from"]
NodeStatus = Literal["stable", "active", "risk", "learned"]
Stage = Literal["observe", "store", "predict", "outcome", "adapt"]
ActivityKind = Literal["editing", "collision", "warns", "outcome", "learned_from"]


class _Contract(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Node(_Contract, frozen=True):
    id: str
    kind: NodeKind
    label: str
    status: NodeStatus
    summary: str


class Edge(_Contract, frozen=True):
    id: str
    kind: EdgeKind
    source: str
    target: str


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
    id: str
    at: Moment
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
