/** Chooses what a mode shows, and where each node would like to be. The forces settle the rest. */

import { ends, pathsOf } from "@/components/graph/paths";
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
  /** `weight` is 2 on the first risk path, 1 on the others, and 0 for context. */
  edges: { edge: GraphEdge; weight: number }[];
}

export const NARROW = 560;

const ROW_HEIGHT = 130;
/** Room for a name to the left of an engineer. */
const NAME_WIDTH = 125;
const COLUMNS: Record<NodeKind, number> = {
  engineer: 0.15,
  feature: 0.26,
  file: 0.42,
  collision: 0.66,
  intervention: 0.88,
};
/** For a picture with tasks or topics in it, whose long names need a column to themselves. */
const WITH_FEATURES = { ...COLUMNS, engineer: 0.11, feature: 0.31, file: 0.52, collision: 0.71 };

/** What to draw: a graph, and the collisions whose paths are highlighted. */
export interface Subject {
  graph: PodGraph;
  mode: Mode;
  collisions: string[];
  selected: string | null;
}

export function arrange({ graph, mode, collisions, selected }: Subject, width: number, height: number): Scene {
  const narrow = width < NARROW;
  const paths = pathsOf(graph, mode, collisions);
  const [first, lit] = [new Set(paths[0]), new Set(paths.flat())];
  const [primary, focus] = [ends(first), ends(lit)];
  const crowded = mode === "whole" && graph.nodes.length > 30;
  const rest = graph.nodes.filter((node) => !focus.has(node.id));
  // Any more context than this is a hairball, and is left to the whole graph.
  const room = mode === "whole" ? rest.length : paths.length > 1 ? 0 : width / 60;
  const context = rest.length <= room ? rest : rest.filter((node) => node.id === selected);
  const inFocus = graph.nodes.filter((node) => focus.has(node.id));
  const rows = rowsOf(inFocus, collisions, [...lit], graph.edges);
  const usual = { ...COLUMNS, engineer: Math.max(COLUMNS.engineer, narrow ? 0 : NAME_WIDTH / width) };
  const columns = inFocus.some((node) => node.kind === "feature") ? WITH_FEATURES : usual;
  const full = crowded ? 10 : narrow ? 13 : 18;
  // The first path's lesson arcs over the top, and dim context lies along the bottom.
  const [top, bottom] = [45, context.length && mode !== "whole" ? 55 : 5];

  const highlighted = inFocus.map((node): Placed => {
    const { index, of } = rows.get(node.id) ?? { index: 0, of: 1 };
    const step = Math.min(ROW_HEIGHT, (height - top - bottom) / of);
    const homeY = (top + height - bottom) / 2 + (index - (of - 1) / 2) * step;
    const r = primary.has(node.id) ? full : 0.7 * full;
    return { node, focus: true, r, homeX: columns[node.kind] * width, homeY, pull: 0.9 };
  });
  const dim = context.map((node): Placed => {
    const column = context.filter((other) => other.kind === node.kind);
    const place = (column.indexOf(node) + 0.5) / column.length;
    const homeX = columns[node.kind] * width;
    if (mode !== "whole") return { node, focus: false, r: 7, homeX, homeY: height - 22, pull: 0.25 };
    const r = !crowded ? 11 : node.kind === "file" ? 4 : 6;
    return { node, focus: true, r, homeX, homeY: place * height, pull: 0.12 };
  });
  const shown = new Set([...focus, ...context.map((node) => node.id)]);
  const edges = graph.edges
    .filter((edge) => shown.has(edge.source) && shown.has(edge.target))
    .map((edge) => ({ edge, weight: Number(first.has(edge)) + Number(lit.has(edge)) }));
  return { nodes: [...highlighted, ...dim], edges: edges.sort((a, b) => a.weight - b.weight) };
}

/** Each node's place in its column: collisions in their order, and the others level with the collisions they belong to. */
function rowsOf(nodes: GraphNode[], collisions: string[], edges: GraphEdge[], all: GraphEdge[]) {
  const levels = new Map(collisions.map((id, index) => [id, index]));
  const level = (node: GraphNode): number => {
    const around = edges
      .flatMap((edge) => (edge.source === node.id ? [edge.target] : edge.target === node.id ? [edge.source] : []))
      .flatMap((id) => levels.get(id) ?? []);
    return levels.get(node.id) ?? (around.length ? around.reduce((sum, one) => sum + one) / around.length : 99);
  };
  // The owner goes on top, where the lesson's arc comes down.
  const owners = new Set(edges.filter((edge) => edge.kind === "learned_from").map((edge) => edge.target));
  const rows = new Map<string, { index: number; of: number }>();
  // Two tasks in one collision go in the order of their engineers, or their edges would cross.
  const behind = (node: GraphNode) =>
    Math.min(99, ...all.filter((edge) => edge.target === node.id).map((edge) => rows.get(edge.source)?.index ?? 99));
  for (const kind of Object.keys(COLUMNS)) {
    const column = nodes.filter((node) => node.kind === kind);
    if (kind === "feature") column.sort((a, b) => behind(a) - behind(b));
    column.sort((a, b) => level(a) - level(b) || Number(owners.has(b.id)) - Number(owners.has(a.id)));
    for (const [index, node] of column.entries()) rows.set(node.id, { index, of: column.length });
  }
  return rows;
}
