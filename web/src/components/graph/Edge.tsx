import { DASH, EDGE_COLOURS } from "@/components/graph/marks";
import type { Body } from "@/components/graph/useForces";
import type { GraphEdge } from "@/lib/contract";

interface Props {
  edge: GraphEdge;
  from: Body;
  to: Body;
  weight: number;
  faded: boolean;
}

const RISE = 85;
const OPACITIES = [0.22, 0.45, 1];

/** The height that a lesson's arc is pulled up to. */
const arcTop = (from: Body, to: Body, rise = RISE) => Math.max(0, Math.min(from.y, to.y) - rise);

/** The middle of a lesson's arc, where its caption goes. */
export function arcMiddle(from: Body, to: Body): { x: number; y: number } {
  return { x: 0.575 * from.x + 0.425 * to.x, y: 0.75 * arcTop(from, to) + 0.125 * (from.y + to.y - to.r) };
}

export function Edge({ edge, from, to, weight, faded }: Props) {
  const lit = weight > 0;
  const strong = edge.kind === "learned_from" || edge.kind === "warns" || edge.kind === "owns";
  const learned = edge.kind === "learned_from";
  return (
    <g className="fade" opacity={faded ? 0.1 : (OPACITIES[weight] ?? 1) * (edge.kind === "collides" ? 0.65 : 1)}>
      <path
        data-edge={edge.kind}
        d={curve(edge, from, to, weight === 2 ? RISE : RISE / 3)}
        fill="none"
        stroke={EDGE_COLOURS[edge.kind]}
        strokeWidth={1 + weight * (strong ? 0.8 : 0.3)}
        strokeDasharray={learned ? DASH : undefined}
        markerEnd={learned && lit ? "url(#arrow)" : undefined}
        className={learned && lit ? "flow" : undefined}
      />
    </g>
  );
}

/** Edges flow from left to right, except the lesson, which arcs back over the story to its owner. */
function curve(edge: GraphEdge, from: Body, to: Body, rise: number): string {
  const span = to.x - from.x;
  if (edge.kind === "learned_from") {
    const top = arcTop(from, to, rise);
    const tip = `${to.x + to.r * 0.9} ${to.y - to.r - 3}`;
    return `M${from.x} ${from.y}C${from.x} ${top} ${to.x - span * 0.2} ${top} ${tip}`;
  }
  if (edge.kind === "collides") {
    // Straight on would pass through the file, so it bows out on the engineer's side.
    const bow = Math.max(0, 50 - Math.abs(from.y - to.y)) * (from.y < to.y - 5 ? -1 : 1);
    return `M${from.x} ${from.y}Q${from.x + span * 0.7} ${from.y + bow} ${to.x} ${to.y}`;
  }
  if (edge.kind === "owns") return `M${from.x} ${from.y}Q${from.x + span * 0.25} ${to.y + 6} ${to.x} ${to.y + 6}`;
  return `M${from.x} ${from.y}C${from.x + span / 2} ${from.y} ${to.x - span / 2} ${to.y} ${to.x} ${to.y}`;
}
