import { DASH, EDGE_COLOURS } from "@/components/graph/marks";
import type { Body } from "@/components/graph/useForces";
import type { GraphEdge } from "@/lib/contract";

interface Props {
  edge: GraphEdge;
  from: Body;
  to: Body;
  lit: boolean;
  faded: boolean;
}

export function Edge({ edge, from, to, lit, faded }: Props) {
  const learned = edge.kind === "learned_from";
  return (
    <g className="fade" opacity={faded ? 0.1 : lit ? (edge.kind === "collides" ? 0.6 : 1) : 0.22}>
      <path
        data-edge={edge.kind}
        d={curve(edge, from, to)}
        fill="none"
        stroke={EDGE_COLOURS[edge.kind]}
        strokeWidth={!lit ? 1 : learned || edge.kind === "warns" || edge.kind === "owns" ? 2.5 : 1.6}
        strokeDasharray={learned ? DASH : undefined}
        markerEnd={learned && lit ? "url(#arrow)" : undefined}
        className={learned && lit ? "flow" : undefined}
      />
    </g>
  );
}

/** Edges flow from left to right, except the lesson, which arcs back over the story to its owner. */
function curve(edge: GraphEdge, from: Body, to: Body): string {
  const span = to.x - from.x;
  if (edge.kind === "learned_from") {
    const top = Math.max(4, Math.min(from.y, to.y) - 95);
    const tip = `${to.x + to.r * 0.9} ${to.y - to.r - 3}`;
    return `M${from.x} ${from.y}C${from.x} ${top} ${to.x - span * 0.2} ${top} ${tip}`;
  }
  if (edge.kind === "collides") {
    // Straight on would pass through the file, so it bows out on the engineer's side.
    const bow = Math.abs(from.y - to.y) < 30 ? 60 : 0;
    return `M${from.x} ${from.y}Q${from.x + span * 0.7} ${from.y + bow} ${to.x} ${to.y}`;
  }
  if (edge.kind === "owns") return `M${from.x} ${from.y}Q${from.x + span * 0.25} ${to.y + 6} ${to.x} ${to.y + 6}`;
  return `M${from.x} ${from.y}C${from.x + span / 2} ${from.y} ${to.x - span / 2} ${to.y} ${to.x} ${to.y}`;
}
