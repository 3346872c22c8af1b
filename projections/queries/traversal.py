"""Four questions about the graph, each a `$graphLookup` over `graph_edges`."""

from typing import NamedTuple

from projections.folds.records import Document
from projections.mongo.store import Database
from schemas.codec import convert
from schemas.http.graph import EdgeKind, Node, NodeKind, Question


class _Walk(NamedTuple):
    start: NodeKind
    along: tuple[EdgeKind, ...]
    finds: NodeKind
    depth: int = 0
    backwards: bool = False


WALKS: dict[Question, _Walk] = {
    # Directly, or through a file that the engineer edits or owns, or a branch that touches one.
    "risks": _Walk("engineer", ("editing", "owns", "touches", "collides"), "collision", depth=2),
    "files": _Walk("collision", ("touches",), "file", backwards=True),
    "intervention": _Walk("collision", ("warns",), "intervention"),
    "owner": _Walk("intervention", ("learned_from",), "engineer"),
}


async def ask(db: Database, pod_id: str, question: Question, about: str) -> list[Node] | None:
    """`about` is a node's id, with or without its kind, or an id collapsed into it. None if there is no such node."""
    walk = WALKS[question]
    near, far = ("target", "source") if walk.backwards else ("source", "target")
    named = [{"id": {"$in": [about, f"{walk.start}:{about}"]}}, {"refs": about}]
    lookup = {
        "from": "graph_edges",
        "startWith": "$id",
        "connectFromField": far,
        "connectToField": near,
        "maxDepth": walk.depth,
        "restrictSearchWithMatch": {"pod": pod_id, "kind": {"$in": walk.along}},
        "as": "walked",
    }
    starts = {"$match": {"pod": pod_id, "kind": walk.start, "$or": named}}
    found = await (await db.graph_nodes.aggregate([starts, {"$limit": 1}, {"$graphLookup": lookup}])).to_list()
    if not found:
        return None
    reached = [edge[far] for edge in found[0]["walked"] if _is_about(edge, found[0], about)]
    wanted = {"pod": pod_id, "kind": walk.finds, "id": {"$in": reached}} | (
        {"status": "risk"} if question == "risks" else {}
    )
    return [convert(node, Node) async for node in db.graph_nodes.find(wanted, sort=[("id", 1)])]


def _is_about(edge: Document, start: Document, about: str) -> bool:
    """Of the interventions collapsed into one node, only one is the evidence for a lesson."""
    one_card = start["kind"] == "intervention" and about in start.get("refs", ())
    return not one_card or edge["evidence"]["intervention"] == about
