import { useEffect, useRef } from "react";
import { causeOf, folded } from "@/components/graph/causes";
import { Glyph } from "@/components/graph/marks";
import { Badge, SEVERITY_TONES } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card, CardTitle } from "@/components/ui/card";
import { Shortened } from "@/components/ui/more";
import { cn } from "@/lib/cn";
import type { EdgeKind, GraphEdge, GraphNode, PodGraph } from "@/lib/contract";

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
const MOST_RELATIONS = 6;

interface Props {
  graph: PodGraph;
  selected: string | null;
  onSelect: (id: string | null) => void;
}

/** On a wide page it lies over whatever is beside the graph, so selecting moves nothing. */
export function SelectedNode({ graph, selected, onSelect }: Props) {
  const panel = useRef<HTMLElement>(null);
  const reason = useRef<HTMLDivElement>(null);
  const node = (causeOf(graph, selected) ? folded(graph, null) : graph).nodes.find(({ id }) => id === selected);
  useEffect(() => {
    if (selected) reason.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  // The button that was pressed goes away with the node that it belongs to.
  const follow = (id: string | null) => {
    panel.current?.focus({ preventScroll: true });
    onSelect(id);
  };
  return (
    <div className={node ? "wide:absolute wide:inset-0 wide:rounded-xl wide:border wide:bg-card" : "sr-only"}>
      <Card
        ref={panel}
        aria-label="Selected node"
        aria-live="polite"
        tabIndex={-1}
        className={cn(
          "outline-none",
          node &&
            "wide:sticky wide:top-2 wide:max-h-[min(100%,95vh)] wide:overflow-y-auto wide:border-0 wide:shadow-none",
        )}
      >
        {node ? (
          <>
            <div ref={reason} className="scroll-my-6">
              <div className="mb-1 flex flex-wrap items-center justify-between">
                <CardTitle className="mb-0">Selected node</CardTitle>
                <Button variant="ghost" className="min-h-6 px-1.5 py-0 text-xs underline" onClick={() => follow(null)}>
                  Deselect
                </Button>
              </div>
              <p className="flex flex-wrap items-center gap-1.5 text-muted-foreground">
                <Glyph kind={node.kind} /> {node.kind} <Badge tone={STATUS_TONES[node.status]}>{node.status}</Badge>
                {node.severity && <Badge tone={SEVERITY_TONES[node.severity]}>{node.severity}</Badge>}
              </p>
              <h3 className="mt-1 font-semibold">{node.name}</h3>
              <p className="mt-1">{node.summary}</p>
            </div>
            <Relations key={node.id} graph={graph} node={node} onSelect={follow} />
          </>
        ) : (
          "Select a node to see why it matters."
        )}
      </Card>
    </div>
  );
}

interface Relation {
  words: string;
  other: Pick<GraphNode, "id" | "name">;
  since?: GraphEdge["evidence"];
}

function relationsOf(graph: PodGraph, node: GraphNode): Relation[] {
  if (causeOf(graph, node.id)) {
    const parts = graph.nodes.filter(({ kind, partOf }) => kind === "collision" && partOf === node.partOf);
    parts.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    return parts.map((other) => ({ words: "", other }));
  }
  const nodes = new Map(graph.nodes.map((one) => [one.id, one]));
  const order = Object.keys(RELATIONS);
  const linked = graph.edges
    .filter((edge) => edge.source === node.id || edge.target === node.id)
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind))
    .flatMap(({ kind, source, target, evidence }): Relation[] => {
      const other = nodes.get(source === node.id ? target : source);
      if (!other) return [];
      const name = other.kind === "intervention" ? other.label : other.name;
      return [{ words: RELATIONS[kind][source === node.id ? 0 : 1], other: { ...other, name }, since: evidence }];
    });
  const cause = causeOf(graph, node.partOf ?? null);
  return cause ? [{ words: "part of", other: cause }, ...linked] : linked;
}

function Relations({ graph, node, onSelect }: Pick<Props, "graph" | "onSelect"> & { node: GraphNode }) {
  const items = relationsOf(graph, node).map(({ words, other, since }) => (
    <li key={words + other.id}>
      {words}{" "}
      <button
        type="button"
        onClick={() => onSelect(other.id)}
        className="cursor-pointer text-left text-foreground underline"
      >
        {other.name}
      </button>
      {since && `, since ${since.byGit ? "git conflicted there" : `${since.member} accepted the card`}`}
    </li>
  ));
  return <Shortened items={items} most={MOST_RELATIONS} className="mt-2 space-y-1 text-xs text-muted-foreground" />;
}
