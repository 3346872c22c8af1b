"""All of a pod's views, from its folded documents."""

from projections.folds.fold import POSITION
from projections.folds.records import Document, as_document
from projections.views import learning_loop
from projections.views.graph import Graph
from projections.views.risk_paths import Records, risk_paths
from projections.views.story import story
from schemas.codec import encode

MAX_GRAPH_BYTES = 12 * 2**20


def views_of(records: Records, offset: int) -> dict[str, Document]:
    """Each view's document, by collection."""
    pod_id = records.pod["_id"]
    paths = risk_paths(records)
    stamp = {"_id": pod_id, "pod": pod_id, POSITION: offset, "generated_at": records.pod["updated_at"]}
    told = story(paths, records.taught) if paths else None
    metrics = learning_loop.metrics(records)
    steps = as_document(learning_loop.steps(records, paths))
    while True:
        graph = Graph(records, paths)
        parts = {"nodes": [*graph.nodes.values()], "edges": [*graph.edges.values()], "metrics": metrics, "story": told}
        parts["causes"] = graph.causes
        # Only paths thousands of characters long get here, but a document that Mongo refuses would stop the worker.
        if len(encode(parts)) <= MAX_GRAPH_BYTES or not (paths or records.observations):
            return {"graphs": stamp | as_document(parts), "loops": stamp | {"steps": steps}}
        records = records._replace(observations=records.observations[: len(records.observations) // 2])
        paths = paths[: len(paths) // 2]
