"""All of a pod's views, from its folded documents."""

from typing import NamedTuple

from projections.folds.fold import POSITION
from projections.folds.records import Document, as_document
from projections.views import learning_loop
from projections.views.graph import Graph
from projections.views.risk_paths import Records, risk_paths
from projections.views.story import story
from schemas.codec import encode, parse

MAX_GRAPH_BYTES = 12 * 2**20

WorkedOn = tuple[str, str]
"""A workspace, and a path in it."""


class Views(NamedTuple):
    """`documents` are by collection. More saves of the `steady` files change nothing in them but `after_saves`."""

    documents: dict[str, Document]
    steady: frozenset[WorkedOn]


def views_of(records: Records, offset: int) -> Views:
    pod_id = records.pod["_id"]
    paths = risk_paths(records)
    stamp = {"_id": pod_id, "pod": pod_id} | _stamp(records.pod, offset)
    told = story(paths, records.taught) if paths else None
    metrics = learning_loop.metrics(records)
    steps = as_document(learning_loop.steps(records, paths))
    while True:
        graph = Graph(records, paths)
        parts = {"nodes": [*graph.nodes.values()], "edges": [*graph.edges.values()], "metrics": metrics, "story": told}
        parts["causes"] = graph.causes
        # Only paths thousands of characters long get here, but a document that Mongo refuses would stop the worker.
        if len(encoded := encode(parts)) <= MAX_GRAPH_BYTES or not (paths or records.observations):
            # A file that is ahead of the offset may be ahead of its workspace too, if a worker died between the two.
            steady = frozenset((seen["workspace"], seen["path"]) for seen in graph.steady if seen[POSITION] <= offset)
            return Views({"graphs": stamp | parse(encoded), "loops": stamp | {"steps": steps}}, steady)
        records = records._replace(observations=records.observations[: len(records.observations) // 2])
        paths = paths[: len(paths) // 2]


def after_saves(pod: Document, model: Document, offset: int) -> dict[str, Document]:
    """The fields to set in each view, by collection, when nothing but steady files has been saved since."""
    stamp = _stamp(pod, offset)
    return {"graphs": stamp, "loops": stamp | learning_loop.saves_counted(model)}


def _stamp(pod: Document, offset: int) -> Document:
    return {POSITION: offset, "generated_at": pod["updated_at"]}
