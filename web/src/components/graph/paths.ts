/** The paths that a mode can highlight: one for each collision, with the people, the file and the card around it. */

import type { GraphEdge, Mode, PodGraph } from "@/lib/contract";

export const ends = (edges: Iterable<GraphEdge>) => new Set([...edges].flatMap((edge) => [edge.source, edge.target]));

/** The clearest first. The risk view has every open risk, and not only those that the server highlights. */
export function collisionsOf(graph: PodGraph, mode: Mode): string[] {
  const collisions = graph.nodes.filter((node) => node.kind === "collision");
  const wanted = collisions.filter(({ modes, status }) =>
    mode === "learning" ? modes.includes(mode) : modes.includes("risk") || status === "risk",
  );
  return wanted.map(({ id }) => id);
}

/** With no collision, all that the mode highlights is one path. */
export function pathsOf(graph: PodGraph, mode: Mode, collisions: string[]): GraphEdge[][] {
  const lit = graph.edges.filter((edge) => edge.modes.includes(mode === "learning" ? mode : "risk"));
  const edges = mode === "learning" ? lit : graph.edges;
  const paths = collisions.map((id) => {
    const spine = new Set([id, ...edges.filter((edge) => edge.source === id).map((edge) => edge.target)]);
    const around = ends(edges.filter((edge) => spine.has(edge.source) || spine.has(edge.target)));
    return edges.filter((edge) => around.has(edge.target) && (around.has(edge.source) || edge.kind === "owns"));
  });
  return paths.length ? paths : [lit];
}
