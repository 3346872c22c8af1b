/** Chooses what a mode shows, and where each node would like to be. The forces settle the rest. */

import type { GraphEdge, GraphNode, Mode, NodeKind, PodGraph } from "@/lib/contract";

export interface Placed {
  node: GraphNode;
  /** Highlighted by the mode. The others are dim context. */
  focus: boolean;
  r: number;
  /** Where it is drawn towards, and how firmly. */
  homeX: number;
  homeY: number;
  pull: number;
}

export interface Scene {
  nodes: Placed[];
  edges: { edge: GraphEdge; focus: boolean }[];
}

/** Beyond this, context is a hairball, and only the whole graph shows it. */
const MAX_CONTEXT = 14;
const MAX_LESSON_PATHS = 5;
const ROW_HEIGHT = 130;
const COLUMNS: Record<NodeKind, number> = {
  engineer: 0.11,
  feature: 0.24,
  file: 0.38,
  collision: 0.63,
  intervention: 0.87,
};

export function arrange(graph: PodGraph, mode: Mode, selected: string | null, width: number, height: number): Scene {
  const edgesInFocus = new Set(highlighted(graph, mode));
  const crowded = mode === "whole" && graph.nodes.length > 30;
  const focus = new Set([...edgesInFocus].flatMap((edge) => [edge.source, edge.target]));
  const rest = graph.nodes.filter((node) => !focus.has(node.id));
  const context = mode === "whole" || rest.length <= MAX_CONTEXT ? rest : rest.filter((node) => node.id === selected);
  const lit = graph.nodes.filter((node) => focus.has(node.id));
  const rows = rowsOf(lit, [...edgesInFocus]);

  const nodes = [...lit, ...context].map((node): Placed => {
    const row = rows.get(node.id);
    const homeX = COLUMNS[node.kind] * width;
    const r = crowded
      ? row
        ? 9
        : node.kind === "file"
          ? 4.5
          : 7
      : row
        ? width < 500
          ? 14
          : 18
        : mode === "whole"
          ? 11
          : 7;
    if (!row) return { node, focus: mode === "whole", r, homeX, homeY: height * (crowded ? 0.5 : 0.8), pull: 0.06 };
    const step = Math.min(ROW_HEIGHT, (height - 50) / row.of);
    return { node, focus: true, r, homeX, homeY: height / 2 + (row.index - (row.of - 1) / 2) * step, pull: 0.9 };
  });
  const shown = new Set(nodes.map(({ node }) => node.id));
  const edges = graph.edges
    .filter((edge) => shown.has(edge.source) && shown.has(edge.target))
    .map((edge) => ({ edge, focus: edgesInFocus.has(edge) }));
  return { nodes, edges: edges.sort((a, b) => Number(a.focus) - Number(b.focus)) };
}

/** In the whole graph too, the risk paths stand out. */
function highlighted(graph: PodGraph, mode: Mode): GraphEdge[] {
  if (mode !== "learning") return graph.edges.filter((edge) => edge.modes.includes("risk"));
  const edges = graph.edges.filter((edge) => edge.modes.includes("learning"));
  const warnings = edges.filter((edge) => edge.kind === "warns").slice(0, MAX_LESSON_PATHS);
  const spine = new Set(warnings.flatMap((edge) => [edge.source, edge.target]));
  const paths = edges.filter((edge) => spine.has(edge.source) || spine.has(edge.target));
  const ends = new Set(paths.flatMap((edge) => [edge.source, edge.target]));
  return edges.filter((edge) => ends.has(edge.source) && ends.has(edge.target));
}

/** Each node's place in its column: collisions by rank, and the others level with the collisions they belong to. */
function rowsOf(nodes: GraphNode[], edges: GraphEdge[]): Map<string, { index: number; of: number }> {
  const collisions = nodes.filter((node) => node.kind === "collision").sort((a, b) => (a.rank ?? 99) - (b.rank ?? 99));
  const levels = new Map(collisions.map((node, index) => [node.id, index]));
  const level = (node: GraphNode): number => {
    const around = edges
      .flatMap((edge) => (edge.source === node.id ? [edge.target] : edge.target === node.id ? [edge.source] : []))
      .flatMap((id) => levels.get(id) ?? []);
    return levels.get(node.id) ?? (around.length ? around.reduce((sum, one) => sum + one) / around.length : 99);
  };
  // The owner goes on top, where the lesson's arc comes down.
  const owners = new Set(edges.filter((edge) => edge.kind === "learned_from").map((edge) => edge.target));
  const rows = new Map<string, { index: number; of: number }>();
  for (const kind of Object.keys(COLUMNS)) {
    const column = nodes.filter((node) => node.kind === kind);
    column.sort((a, b) => level(a) - level(b) || Number(owners.has(b.id)) - Number(owners.has(a.id)));
    for (const [index, node] of column.entries()) rows.set(node.id, { index, of: column.length });
  }
  return rows;
}
