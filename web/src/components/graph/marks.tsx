/** The graph's visual vocabulary, shared by the canvas and the legend. */

import type { EdgeKind, NodeKind } from "@/lib/contract";

export const EDGE_COLOURS: Record<EdgeKind, string> = {
  collides: "var(--color-collision)",
  warns: "var(--color-warns)",
  learned_from: "var(--color-intervention)",
  owns: "var(--color-engineer)",
  editing: "#94a3b8",
  touches: "#94a3b8",
};

export const DASH = "7 5";

/** A shape of about radius `r` around the origin. A hollow collision is one that is no risk now. */
export function Shape({ kind, r, hollow }: { kind: NodeKind; r: number; hollow?: boolean }) {
  const colour = `var(--color-${kind})`;
  const paint = { fill: hollow ? "white" : colour, stroke: colour, strokeWidth: r > 8 ? 2 : 1.3 };
  const outline = (d: string) => <path d={d} strokeLinejoin="round" {...paint} />;
  switch (kind) {
    case "engineer":
      return <rect x={-0.85 * r} y={-0.85 * r} width={1.7 * r} height={1.7 * r} rx={0.35 * r} {...paint} />;
    case "feature":
      return <circle r={0.8 * r} {...paint} />;
    case "file":
      return <rect x={-0.7 * r} y={-0.85 * r} width={1.4 * r} height={1.7 * r} rx={0.15 * r} {...paint} fill="white" />;
    case "collision":
      return outline(`M0 ${-r}L${r} ${0.8 * r}H${-r}Z`);
    case "intervention":
      return outline(`M0 ${-r}L${r} 0L0 ${r}L${-r} 0Z`);
  }
}

export function Glyph({ kind }: { kind: NodeKind }) {
  return (
    <svg viewBox="-8 -8 16 16" className="size-4 shrink-0" aria-hidden="true">
      <Shape kind={kind} r={6.5} />
    </svg>
  );
}

const NODE_KINDS: NodeKind[] = ["engineer", "feature", "file", "collision", "intervention"];
const EDGE_KINDS: [EdgeKind, string][] = [
  ["editing", "editing"],
  ["collides", "collides"],
  ["warns", "warns"],
  ["learned_from", "learned"],
  ["owns", "owns"],
];

export function Legend() {
  return (
    <ul
      aria-label="Legend"
      className="flex flex-wrap gap-x-3.5 gap-y-1 text-xs text-muted-foreground *:flex *:items-center *:gap-1"
    >
      {NODE_KINDS.map((kind) => (
        <li key={kind}>
          <Glyph kind={kind} /> {kind}
        </li>
      ))}
      {EDGE_KINDS.map(([kind, text]) => (
        <li key={kind}>
          <svg viewBox="0 0 18 8" className="h-2 w-4.5" aria-hidden="true">
            <path
              d="M0 4H18"
              stroke={EDGE_COLOURS[kind]}
              strokeWidth={2}
              strokeDasharray={kind === "learned_from" ? DASH : undefined}
            />
          </svg>
          {text}
        </li>
      ))}
    </ul>
  );
}
