"""A pod's graph, metrics and learning loop, as a pure function of its record documents."""

from typing import NamedTuple

from projections.records import Document
from schemas.graph import Edge, EdgeKind, LoopStep, Metric, Node, NodeStatus, Stage


class Records(NamedTuple):
    """The documents in view, and counts over all of them."""

    pod: Document
    workspaces: list[Document]
    observations: list[Document]
    collisions: list[Document]
    interventions: list[Document]
    counts: dict[str, int]


class Graph:
    def __init__(self, records: Records) -> None:
        self.nodes: dict[str, Node] = {}
        self.edges: dict[str, Edge] = {}
        for member in records.pod.get("members", ()):
            self._engineer(member, "stable", f"{member} has no unpushed work.")
        workspaces = {workspace["workspace"]: workspace for workspace in records.workspaces}
        for seen in records.observations:
            if workspace := workspaces.get(seen["workspace"]):
                engineer = self._engineer(seen["member"], "active", f"{seen['member']} has unpushed work.")
                self._link("editing", engineer, self._file(workspace, seen["path"], "active"))
        for collision in sorted(records.collisions, key=_at_risk):
            self._collision(collision)
        # Oldest first, so that each collision is left with its latest.
        for intervention in {raised["episode"]: raised for raised in records.interventions}.values():
            self._intervention(intervention)

    def _add(self, node: Node) -> str:
        self.nodes[node.id] = node
        return node.id

    def _link(self, kind: EdgeKind, source: str, target: str) -> None:
        edge = Edge(f"{kind}:{source}>{target}", kind, source, target)
        self.edges[edge.id] = edge

    def _engineer(self, member: str, status: NodeStatus, summary: str) -> str:
        return self._add(Node(f"engineer:{member}", "engineer", member, status, summary))

    def _file(self, where: Document, path: str, status: NodeStatus) -> str:
        node_id = f"file:{where['repo_id']}:{path}"
        if status == "stable" and node_id in self.nodes:
            return node_id
        return self._add(Node(node_id, "file", path.rpartition("/")[2], status, f"{path} in {where['repo']}."))

    def _collision(self, collision: Document) -> None:
        path, risk = collision["path"], _at_risk(collision)
        who = " and ".join(collision["engineers"] + ["the main branch"] * (collision["kind"] == "main"))
        summary = (
            f"{who} in {path}: {collision['cause'].replace('_', ' ')} ({collision['severity']}, {collision['status']})."
        )
        status: NodeStatus = "risk" if risk else "active" if collision["status"] == "open" else "stable"
        node = self._add(Node(f"collision:{collision['id']}", "collision", path.rpartition("/")[2], status, summary))
        self._link("touches", self._file(collision, path, "risk" if risk else "stable"), node)
        for member in collision["engineers"]:
            if risk or f"engineer:{member}" not in self.nodes:
                self._engineer(member, status, f"{member} is in a collision over {path}.")
            self._link("collides", f"engineer:{member}", node)

    def _intervention(self, raised: Document) -> None:
        answers = "".join(f" {answer['member']} {answer['answer']} it." for answer in raised["answers"])
        status: NodeStatus = "active" if raised["status"] == "open" and not answers else "stable"
        label = raised["action"].replace("_", " ")
        node = Node(f"intervention:{raised['id']}", "intervention", label, status, raised["message"] + answers)
        self._link("warns", f"collision:{raised['episode']}", self._add(node))


def _at_risk(collision: Document) -> bool:
    return bool(collision["status"] == "open" and collision["severity"] != "info")


def metrics(counts: dict[str, int]) -> list[Metric]:
    answers = counts["accepted"] + counts["dismissed"]
    rate = f"{counts['accepted'] / answers:.0%}" if answers else "n/a"
    return [
        Metric("open_risk_paths", "Open risk paths", str(counts["risks"]), "Open collisions worse than a shared file"),
        Metric("accept_rate", "Accept rate", rate, f"{counts['accepted']} of {answers} answers"),
        Metric("observations", "Observations", str(counts["observations"]), "Files with unpushed work"),
    ]


def loop(counts: dict[str, int]) -> list[LoopStep]:
    """The furthest step that has anything to show is the active one."""
    answers = f"{counts['accepted']} accepted, {counts['dismissed']} dismissed"
    steps: list[tuple[Stage, int, str]] = [
        ("observe", counts["workspaces"], "Workspaces reporting"),
        ("store", counts["observations"], "Files with unpushed work"),
        ("predict", counts["collisions"], "Open collisions"),
        ("outcome", counts["accepted"] + counts["dismissed"], answers),
    ]
    reached = max((index for index, (_, value, _) in enumerate(steps) if value), default=-1)
    return [
        LoopStep(
            stage, stage.title(), str(value), detail, "complete" if n < reached else "idle" if n > reached else "active"
        )
        for n, (stage, value, detail) in enumerate(steps)
    ] + [LoopStep("adapt", "Adapt", "0", "Outcomes are recorded, but change no rule yet", "idle")]
