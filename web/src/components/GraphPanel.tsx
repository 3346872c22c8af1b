import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { folded } from "@/components/graph/causes";
import { GraphCanvas } from "@/components/graph/GraphCanvas";
import { Legend } from "@/components/graph/marks";
import { collisionsOf } from "@/components/graph/paths";
import { NARROW } from "@/components/graph/scene";
import { Card } from "@/components/ui/card";
import { MoreButton } from "@/components/ui/more";
import { ToggleGroup } from "@/components/ui/toggle-group";
import type { Mode, PodGraph } from "@/lib/contract";
import { remInPixels } from "@/lib/useWide";

const MODES: Record<Mode, string> = { risk: "Risk path", learning: "Learning edges", whole: "Whole graph" };
const NOTHING: Record<Mode, string> = {
  risk: "No unpushed work is reported.",
  learning: "No lessons yet. Accept or dismiss a card, and what Podmate learns appears here.",
  whole: "",
};
const LEAST_WIDTH = 330;
const PATH_HEIGHT = 90;

interface Props {
  graph: PodGraph;
  selected: string | null;
  onSelect: (id: string | null) => void;
  mode: Mode;
  onMode: (mode: Mode) => void;
}

export function GraphPanel({ graph: whole, selected, onSelect, mode, onMode }: Props) {
  const { frame, ...size } = useSize();
  const [open, setOpen] = useState(false);
  const most = mode === "learning" ? 4 : size.width < NARROW ? 2 : 3;
  const { graph, all, collisions } = useMemo(() => {
    if (mode === "whole") return { graph: whole, all: [], collisions: collisionsOf(whole, mode).slice(0, most) };
    const all = collisionsOf(folded(whole, null), mode);
    const graph = folded(whole, selected);
    // What is selected is drawn too, be it a risk that was left out or one file of a cause.
    const picked = graph.edges.flatMap(({ kind, source, target }) => {
      if (kind === "warns") return [source, target].includes(selected ?? "") ? source : [];
      return kind === "touches" && (target === selected || (source === selected && isFolded(whole, target)))
        ? target
        : [];
    });
    const wanted = new Set([...(open ? all : all.slice(0, most)), ...picked]);
    const collisions = [...wanted].filter((id) =>
      graph.nodes.some((node) => node.id === id && node.kind === "collision"),
    );
    return { graph, all, collisions };
  }, [whole, mode, selected, open, most]);

  const { nodes, edges } = whole;
  const height = mode === "whole" && nodes.length > 30 ? 640 : Math.max(360, PATH_HEIGHT * (open ? all.length : 0));
  return (
    <Card aria-label="Graph" className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <ToggleGroup label="Graph mode" options={MODES} value={mode} onChange={onMode} />
        <span className="text-xs text-muted-foreground">
          {mode === "whole" && `${nodes.length} nodes, ${edges.length} edges. `}
          Select a node to see why it matters.
        </span>
      </div>
      <div ref={frame} className="relative flex-1" style={{ minHeight: height * size.scale }}>
        {size.width > 0 && <GraphCanvas {...{ graph, mode, collisions, selected, onSelect }} {...size} />}
        {!nodes.some((node) => node.modes.includes(mode)) && (
          <p className="absolute inset-x-0 top-1/3 text-center text-muted-foreground">{NOTHING[mode]}</p>
        )}
      </div>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1">
        <Legend />
        {all.length > most && (
          <MoreButton open={open} className="text-xs" onClick={() => setOpen(!open)}>
            {open ? "Show fewer paths" : `Show all ${all.length} paths`}
          </MoreButton>
        )}
      </div>
    </Card>
  );
}

const isFolded = (graph: PodGraph, id: string) => graph.nodes.some((node) => node.id === id && node.partOf);

/** The frame's size in the drawing's own units. Those grow with the text, as far as there is room. */
function useSize() {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0, scale: 1 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (!entry?.contentRect.width) return;
      const { width, height } = entry.contentRect;
      const scale = Math.max(1, Math.min(remInPixels() / 16, width / LEAST_WIDTH));
      setSize({ width: width / scale, height: height / scale, scale });
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  return { frame, ...size };
}
