import { Glyph } from "@/components/graph/marks";
import { Badge, SEVERITY_TONES } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import type { EdgeKind, PodGraph } from "@/lib/contract";

/** How an edge reads from its source, and from its target. */
const RELATIONS: Record<EdgeKind, [string, string]> = {
  learned_from: ["taught that the owner is", "learned to be an owner from"],
  owns: ["owns", "owned by"],
  warns: ["led to", "came from"],
  collides: ["collides in", "involves"],
  touches: ["feeds", "fed by"],
  editing: ["is editing", "edited by"],
};
const STATUS_TONES = { stable: "slate", active: "blue", risk: "red", learned: "violet" } as const;
const MAX_RELATIONS = 6;

interface Props {
  graph: PodGraph;
  selected: string | null;
  onSelect: (id: string) => void;
}

export function SelectedNode({ graph, selected, onSelect }: Props) {
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const node = selected && nodes.get(selected);
  if (!node) {
    return (
      <Panel title="Selected node">
        <p className="font-medium">Select a node to see why it matters.</p>
        <p className="mt-2 text-muted-foreground">
          Podmate observes unpushed work, stores it, and predicts where it will collide. It tells the people involved
          once. Their answer is the outcome, and it adapts: accepting teaches it who owns the file, and dismissing keeps
          it quiet.
        </p>
      </Panel>
    );
  }
  const order = Object.keys(RELATIONS);
  const edges = graph.edges
    .filter((edge) => edge.source === node.id || edge.target === node.id)
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  return (
    <Panel title="Selected node" aria-live="polite">
      <p className="flex flex-wrap items-center gap-1.5 text-muted-foreground">
        <Glyph kind={node.kind} /> {node.kind} <Badge tone={STATUS_TONES[node.status]}>{node.status}</Badge>
        {node.severity && <Badge tone={SEVERITY_TONES[node.severity]}>{node.severity}</Badge>}
      </p>
      <h3 className="mt-1 font-semibold">{node.name}</h3>
      <p className="mt-1">{node.summary}</p>
      <ul className="mt-2 space-y-0.5 text-xs text-muted-foreground">
        {edges.slice(0, MAX_RELATIONS).map((edge) => {
          const outgoing = edge.source === node.id;
          const other = nodes.get(outgoing ? edge.target : edge.source);
          return (
            <li key={edge.id}>
              {RELATIONS[edge.kind][outgoing ? 0 : 1]}{" "}
              <button
                type="button"
                onClick={() => other && onSelect(other.id)}
                className="cursor-pointer text-left text-foreground underline"
              >
                {other?.kind === "intervention" ? other.label : other?.name}
              </button>
              {edge.evidence && `, since ${edge.evidence.member} accepted the card`}
            </li>
          );
        })}
        {edges.length > MAX_RELATIONS && <li>and {edges.length - MAX_RELATIONS} more</li>}
      </ul>
    </Panel>
  );
}
