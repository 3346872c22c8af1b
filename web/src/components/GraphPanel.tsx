import { GraphCanvas } from "@/components/graph/GraphCanvas";
import { Legend } from "@/components/graph/marks";
import { Card } from "@/components/ui/card";
import { ToggleGroup } from "@/components/ui/toggle-group";
import { cn } from "@/lib/cn";
import type { Mode, PodGraph } from "@/lib/contract";

const MODES: Record<Mode, string> = { risk: "Risk path", learning: "Learning edges", whole: "Whole graph" };
const NOTHING: Record<Mode, string> = {
  risk: "No unpushed work is reported.",
  learning: "No lessons yet. Accept or dismiss a card, and what Podmate learns appears here.",
  whole: "",
};

interface Props {
  graph: PodGraph;
  selected: string | null;
  onSelect: (id: string | null) => void;
  mode: Mode;
  onMode: (mode: Mode) => void;
}

export function GraphPanel({ mode, onMode, ...props }: Props) {
  const { nodes, edges } = props.graph;
  const lit = nodes.filter((node) => node.modes.includes(mode)).length;
  return (
    <Card aria-label="Graph" className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <ToggleGroup label="Graph mode" options={MODES} value={mode} onChange={onMode} />
        <span className="text-xs text-muted-foreground">
          {mode === "whole"
            ? `${nodes.length} nodes, ${edges.length} edges`
            : `The clearest part of ${nodes.length} nodes`}
          . Drag or select any.
        </span>
      </div>
      <div className={cn("relative flex-1", mode === "whole" && nodes.length > 30 ? "min-h-160" : "min-h-90")}>
        <GraphCanvas mode={mode} {...props} />
        {lit === 0 && <p className="absolute inset-x-0 top-1/3 text-center text-muted-foreground">{NOTHING[mode]}</p>}
      </div>
      <Legend />
    </Card>
  );
}
