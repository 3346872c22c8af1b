/** Draws the collisions of one cause as one, so that a change to forty files leaves room for the other risks. */

import type { Cause, GraphEdge, GraphNode, NodeKind, PodGraph } from "@/lib/contract";

const STATUSES: GraphNode["status"][] = ["risk", "active", "learned", "stable"];

/** The id of what stands for a cause's nodes of one kind. */
const standIn = (cause: string, kind: NodeKind) => (kind === "collision" ? cause : `${cause}/${kind}`);

export const causeOf = (graph: PodGraph, id: string | null) =>
  graph.causes?.find((cause) => id === cause.id || id?.startsWith(`${cause.id}/`));

/** Each cause has one file, one collision and one intervention. The part that is `selected` is taken out of it. */
export function folded(graph: PodGraph, selected: string | null): PodGraph {
  const causes = new Map(graph.causes?.map((cause) => [cause.id, cause]));
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const partOf = new Map(graph.nodes.flatMap((node) => (node.partOf ? [[node.id, node.partOf]] : [])));
  const spines = graph.edges.filter(({ kind, source, target }) => {
    return kind === "warns" || (nodes.get(source)?.kind === "file" && nodes.get(target)?.kind === "collision");
  });
  for (const { kind, source, target } of spines) {
    if (source === selected || target === selected) partOf.delete(kind === "warns" ? source : target);
  }
  for (const { kind, source, target } of spines) {
    if (kind === "warns" && !partOf.has(source)) partOf.delete(target);
  }
  // A file that collides for another reason too stays a node of its own.
  for (const [file, touches] of Map.groupBy(spines, (edge) => edge.source)) {
    const [cause, ...others] = new Set(touches.map((edge) => partOf.get(edge.target)));
    if (nodes.get(file)?.kind === "file" && cause && others.length === 0) partOf.set(file, cause);
  }

  const idOf = ({ id, kind }: GraphNode) => {
    const cause = partOf.get(id);
    return cause ? standIn(cause, kind) : id;
  };
  const ids = new Map<string, string>();
  const drawn = [...Map.groupBy(graph.nodes, idOf)].flatMap(([id, parts]) => {
    const cause = causes.get(partOf.get(parts[0]?.id ?? "") ?? "");
    const isOneFile = parts.length === 1 && parts[0]?.kind === "file";
    if (!cause || isOneFile) return parts;
    for (const part of parts) ids.set(part.id, id);
    return merged(id, cause, parts);
  });
  const edges = new Map<string, GraphEdge>();
  for (const edge of graph.edges) {
    const [source, target] = [ids.get(edge.source) ?? edge.source, ids.get(edge.target) ?? edge.target];
    const id = `${edge.kind}:${source}>${target}`;
    edges.set(id, {
      ...edge,
      id,
      source,
      target,
      modes: [...new Set([...edge.modes, ...(edges.get(id)?.modes ?? [])])],
    });
  }
  return { ...graph, nodes: drawn, edges: [...edges.values()] };
}

function merged(id: string, cause: Cause, parts: GraphNode[]): GraphNode[] {
  return parts.slice(0, 1).map((first) => {
    const words = {
      collision: { label: cause.label, name: cause.name, summary: cause.summary },
      file: {
        label: `${first.label} +${parts.length - 1}`,
        name: `The files of ${cause.name}`,
        summary: cause.summary,
      },
    };
    return {
      ...first,
      ...(first.kind === "collision" || first.kind === "file" ? words[first.kind] : {}),
      id,
      partOf: cause.id,
      status: STATUSES.find((status) => parts.some((part) => part.status === status)) ?? first.status,
      modes: [...new Set(parts.flatMap((part) => part.modes))],
    };
  });
}
