"""A pod's nodes and edges, as a pure function of its record documents.

Edges follow the story: engineer, file, collision, intervention, learned owner. Everything is in `whole` mode, the
clearest few risk paths are in `risk` mode, and whatever led to a lesson is in `learning` mode.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from projections.folds.records import Document
from projections.views.causes import by_cause, cause_of
from projections.views.file_nodes import is_real_file
from projections.views.risk_paths import Records, RiskPath, by_member
from schemas.domain.collisions import ACTION_WORDS, Severity
from schemas.http.graph import Cause, Edge, EdgeKind, Evidence, Mode, Node, NodeKind, NodeStatus
from schemas.text import counted, listed

RISK_PATHS = 3

_STRENGTHS: dict[EdgeKind, float] = {
    "collides": 0.9,
    "warns": 1.0,
    "learned_from": 0.8,
    "owns": 0.7,
    "touches": 0.5,
    "editing": 0.4,
}


class Graph:
    def __init__(self, records: Records, paths: list[RiskPath]) -> None:
        self.nodes: dict[str, Node] = {}
        self.edges: dict[str, Edge] = {}
        self.causes: list[Cause] = []
        self.steady: list[Document] = []
        """The observations for which one more save would leave the drawing as it is."""
        self._records = records
        self._paths = paths
        self._owned = [lesson for path in paths for lesson in path.lessons if lesson["kind"] == "owner"]
        self._editors: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._changed: defaultdict[str, list[str]] = defaultdict(list)
        self._files: dict[str, tuple[str, str]] = {}
        self._edits: dict[str, str] = {}
        self._work()
        self._screens()
        self._tasks()
        groups = by_cause(paths)
        # Each cause has a path before any has two, or one of many files would hide the others.
        fairly = [*(kin[0] for kin in groups), *(path for kin in groups for path in kin[1:])]
        shown = [path for path in fairly if path.at_risk or path.cards][:RISK_PATHS] or paths[:RISK_PATHS]
        drawn = [(path, self._path(path)) for path in paths]
        self._add_causes([kin for kin in groups if len(kin) > 1])
        self._add_files()
        self._add_engineers()
        for rank, (path, edges) in enumerate(drawn, 1):
            if path in shown:
                self._highlight("risk", edges + self._ownership(path), rank)
            if path.lessons:
                self._highlight("learning", edges)
        active = {workspace["workspace"] for workspace in records.workspaces}
        self.steady = [seen for seen in records.observations if seen["workspace"] in active]
        if not shown:
            # With nothing at risk, the default view is who is working on what.
            self._highlight("risk", latest := self._latest_edits())
            self.steady = [seen for seen in self.steady if self._edits.get(seen["_id"]) in latest]

    def _work(self) -> None:
        workspaces = {workspace["workspace"]: workspace for workspace in self._records.workspaces}
        features: defaultdict[str, list[Document]] = defaultdict(list)
        # By when the work on each began, so that a save reorders nothing.
        for seen in sorted(self._records.observations, key=lambda seen: (seen["since"], seen["_id"]), reverse=True):
            workspace = workspaces.get(seen["workspace"])
            if workspace and (file := self._file(workspace["repo"], workspace["repo_id"], seen["path"])):
                self._editors[file][seen["member"]] = None
                self._changed[seen["workspace"]].append(file)
                self._edits[seen["_id"]] = self._link("editing", f"engineer:{seen['member']}", file)
                branch = workspace["branch"]
                target = workspace["target"] or ""
                if branch and branch not in (target, target.partition("/")[2]):
                    feature = f"feature:{workspace['repo_id']}:{branch}"
                    features[feature].append(workspace)
                    self._link("editing", f"engineer:{seen['member']}", feature)
                    self._link("touches", feature, file)
        for feature, uses in features.items():
            branch = uses[0]["branch"]
            who = listed(sorted({workspace["member"] for workspace in uses}))
            summary = f"A branch of {uses[0]['repo']} on which {who} changed {counted(len(uses), 'file')}."
            self._add(feature, "feature", branch.rpartition("/")[2], branch, "active", summary)

    def _screens(self) -> None:
        for screen in self._records.screens:
            if topic := screen["observation"].get("topic"):
                feature = self._topic(screen["member"], topic, screen["observation"].get("source"), "active")
                self._link("editing", f"engineer:{screen['member']}", feature)

    def _tasks(self) -> None:
        for task in self._records.tasks:
            status = task["status"].replace("_", " ")
            feature = self._task(
                f"task:{task['id']}", task["text"]["title"], f"A task of {task['member']}: {status}.", "active"
            )
            self._link("editing", f"engineer:{task['member']}", feature)
            for file in self._changed.get(task["workspace"], ()) if task["status"] == "started" else ():
                self._link("touches", feature, file)

    def _topic(self, member: str, topic: str, source: str | None, status: NodeStatus) -> str:
        feature = f"feature:research:{member}:{topic}"
        summary = (
            f"{member} {'is' if status == 'active' else 'was'} researching this{f' on {source}' if source else ''}."
        )
        if feature not in self.nodes:
            self._add(feature, "feature", topic, topic, status, summary)
        return feature

    def _task(self, party: str, title: str, summary: str, status: NodeStatus) -> str:
        if f"feature:{party}" not in self.nodes:
            self._add(f"feature:{party}", "feature", title, title, status, summary)
        return f"feature:{party}"

    def _features(self, collision: Document) -> Iterator[str]:
        """The topic or the tasks that a collision is about."""
        for side in collision["sides"]:
            if side["status"] == "researching":
                yield self._topic(side["member"], side["path"], collision["source"], "stable")
            elif side["status"] == "declared":
                yield self._task(side["workspace"], side["path"], f"A task of {side['member']}.", "stable")

    def _path(self, path: RiskPath) -> list[str]:
        subject = path.subject
        latest = path.latest
        collision = f"collision:{subject.signature}"
        card = f"intervention:{subject.signature}"
        told = path.told
        label = "will conflict" if path.is_open and latest["conflict"] else told["cause"].replace("_", " ")
        repeats = len({card["episode"] for card in path.cards})
        status: NodeStatus = "risk" if path.at_risk else "active" if path.is_open and told is latest else "stable"
        label = ("resolved" if status == "stable" else label) + (
            f" \N{MULTIPLICATION SIGN}{repeats}" if repeats > 1 else ""
        )
        name = f"{listed(subject.engineers)} in {subject.path}"
        self._add(
            collision, "collision", label, name, status, path.happened(), path.episodes + path.cards, told["severity"]
        )
        edges = [self._link("collides", f"engineer:{member}", collision) for member in subject.engineers]
        edges += [self._link("touches", feature, collision) for feature in self._features(told)]
        # A name that only screens have shown is in no known repository.
        if file := self._file(subject.repo, subject.repo_id, subject.path) if subject.repo_id else None:
            edges.append(self._link("touches", file, collision))
            edits = (f"editing:engineer:{member}>{file}" for member in subject.engineers)
            edges += [edge for edge in edits if edge in self.edges]
        if path.cards:
            last = path.cards[-1]
            status = "active" if path.waiting else "learned" if path.lessons else "stable"
            summary = path.did() + (f" The lesson: {path.learned()}" if path.lessons else "")
            words = ACTION_WORDS[last["action"]]
            self._add(card, "intervention", words, last["message"], status, summary, path.cards, last["severity"])
            edges.append(self._link("warns", collision, card))
        for lesson in path.lessons:
            if lesson["kind"] == "owner" and path.cards:
                owner = f"engineer:{lesson['owner']}"
                evidence = Evidence(lesson["id"], lesson["intervention"], lesson["member"], "by_git" in lesson)
                edges.append(self._link("learned_from", card, owner, evidence))
                edges += [self._link("owns", owner, file, evidence)] if file else []
        return edges

    def _ownership(self, path: RiskPath) -> list[str]:
        """The file's owner belongs on a risk path even if another collision taught it."""
        return [
            edge.id
            for edge in self.edges.values()
            if edge.kind == "owns" and edge.target == f"file:{path.subject.file}"
        ]

    def _latest_edits(self) -> list[str]:
        latest: dict[str, str] = {}
        for seen in self._records.observations:
            if edge := self._edits.get(seen["_id"]):
                latest.setdefault(seen["member"], edge)
        return [*latest.values()][: 2 * RISK_PATHS]

    def _add_causes(self, groups: list[list[RiskPath]]) -> None:
        risks = (one for path in self._paths for one in path.episodes if one["status"] == "open")
        is_partial = sum(one["severity"] != "info" for one in risks) < self._records.counts["risks"]
        for kin in groups:
            self.causes.append(cause := cause_of(kin, is_partial))
            for node in (f"{kind}:{path.subject.signature}" for path in kin for kind in ("collision", "intervention")):
                self.nodes[node] = replace(self.nodes[node], part_of=cause.id)
        self.causes.sort(key=lambda cause: cause.id)

    def _add_files(self) -> None:
        owners = {f"file:{one['subject']['repo_id']}:{one['subject']['path']}": one["owner"] for one in self._owned}
        risky = {f"file:{path.subject.file}" for path in self._paths if path.at_risk}
        for file, (repo, path) in self._files.items():
            editors = list(self._editors.get(file, ()))
            summary = f"In {repo}. " + (
                f"Has unpushed work by {listed(editors)}." if editors else "It was in a collision."
            )
            summary += f" The pod learned that {owners[file]} owns it." if file in owners else ""
            self._add(
                file,
                "file",
                path.rpartition("/")[2],
                path,
                _status(file in risky, file in owners, bool(editors)),
                summary,
            )

    def _add_engineers(self) -> None:
        involved = by_member(self._paths)
        owners = [lesson["owner"] for lesson in self._owned]
        busy = [workspace for workspace in self._records.workspaces if workspace["file_count"]]
        present = (*busy, *self._records.screens, *self._records.tasks)
        for member in dict.fromkeys(
            [*self._records.pod.get("members", ()), *involved, *owners, *(one["member"] for one in present)]
        ):
            files = sum(workspace["file_count"] for workspace in busy if workspace["member"] == member)
            risks = [path.subject.path for path in involved.get(member, ()) if path.at_risk]
            owns = [lesson["subject"]["path"] for lesson in self._owned if lesson["owner"] == member]
            summary = f"Has unpushed work in {counted(files, 'file')}." if files else "Has no unpushed work on record."
            summary += f" Is colliding in {listed(list(dict.fromkeys(risks)))}." if risks else ""
            summary += f" Owns {listed(owns)}." if owns else ""
            self._add(
                f"engineer:{member}", "engineer", member, member, _status(bool(risks), bool(owns), files > 0), summary
            )

    def _file(self, repo: str, repo_id: str, path: str) -> str | None:
        if not is_real_file(path):
            return None
        self._files[f"file:{repo_id}:{path}"] = repo, path
        return f"file:{repo_id}:{path}"

    def _add(
        self,
        node_id: str,
        kind: NodeKind,
        label: str,
        name: str,
        status: NodeStatus,
        summary: str,
        refs: Iterable[Document] = (),
        severity: Severity | None = None,
    ) -> None:
        ids = tuple(document["id"] for document in refs)
        self.nodes[node_id] = Node(node_id, kind, label, name, status, summary, ("whole",), None, severity, ids)

    def _link(self, kind: EdgeKind, source: str, target: str, evidence: Evidence | None = None) -> str:
        edge = Edge(f"{kind}:{source}>{target}", kind, source, target, _STRENGTHS[kind], ("whole",), evidence)
        self.edges[edge.id] = edge
        return edge.id

    def _highlight(self, mode: Mode, edges: list[str], rank: int | None = None) -> None:
        for edge in map(self.edges.__getitem__, edges):
            self.edges[edge.id] = replace(edge, modes=tuple(dict.fromkeys((*edge.modes, mode))))
            for node in (self.nodes[edge.source], self.nodes[edge.target]):
                modes = tuple(dict.fromkeys((*node.modes, mode)))
                self.nodes[node.id] = replace(node, modes=modes, rank=node.rank or rank)


def _status(at_risk: bool, learned: bool, active: bool) -> NodeStatus:
    return "risk" if at_risk else "learned" if learned else "active" if active else "stable"
