import { type KeyboardEvent, type PointerEvent, useMemo, useRef, useState } from "react";
import { causeOf } from "@/components/graph/causes";
import { arcMiddle, Edge } from "@/components/graph/Edge";
import { nodeAfter } from "@/components/graph/keys";
import { labelFont, placeLabels, type Wanted } from "@/components/graph/labels";
import { Shape } from "@/components/graph/marks";
import { arrange, type Subject } from "@/components/graph/scene";
import { type Body, useForces } from "@/components/graph/useForces";

interface Props extends Subject {
  onSelect: (id: string | null) => void;
  width: number;
  height: number;
  /** Pixels to each unit of `width` and `height`. */
  scale: number;
}

const MAX_LABELS = 45;

export function GraphCanvas({ graph, mode, collisions, selected, onSelect, width, height, scale }: Props) {
  const scene = useMemo(
    () => arrange({ graph, mode, collisions, selected }, width, height),
    [graph, mode, collisions, selected, width, height],
  );
  const { bodies, drag, release, settled } = useForces(scene, width, height);
  const [hovered, setHovered] = useState<string | null>(null);
  const grabbed = useRef<{ x: number; y: number; moved: boolean } | null>(null);

  const all = [...bodies.values()];
  const pointed = [hovered, selected].find((id) => id && bodies.has(id));
  const touching = scene.edges.filter(({ edge }) => edge.source === pointed || edge.target === pointed);
  const near = new Set([pointed, ...touching.flatMap(({ edge }) => [edge.source, edge.target])]);
  const importance = ({ node, pull }: Body) =>
    node.id === pointed ? 0 : pull > 0.5 ? 1 : near.has(node.id) ? 2 : node.kind === "engineer" ? 3 : 4;
  const labelled = all
    .filter((body) => near.has(body.node.id) || (body.focus && (importance(body) < 4 || all.length <= MAX_LABELS)))
    .sort((a, b) => importance(a) - importance(b));
  const wanted = labelled.slice(0, mode === "whole" ? MAX_LABELS : undefined).map(({ node, x, y, r }): Wanted => {
    return { id: node.id, text: node.label, x, y, r, leftmost: node.kind === "engineer" };
  });
  for (const { edge, weight } of scene.edges) {
    const [from, to] = [bodies.get(edge.source), bodies.get(edge.target)];
    if (edge.kind === "learned_from" && weight === 2 && from && to) {
      wanted.push({ id: edge.id, text: `learned: ${to.node.label} owns it`, ...arcMiddle(from, to), r: 0 });
    }
  }
  const labels = placeLabels(
    wanted,
    labelled.filter((body) => body.pull > 0.5 || body.r > 8),
    width,
    height,
  );
  const tabStop = selected && bodies.has(selected) ? selected : all[0]?.node.id;

  const move = (body: Body, event: PointerEvent<SVGGElement>) => {
    const start = grabbed.current;
    const box = event.currentTarget.ownerSVGElement?.getBoundingClientRect();
    if (!start || !box || (!start.moved && Math.hypot(event.clientX - start.x, event.clientY - start.y) < 4)) return;
    start.moved = true;
    drag(body, (event.clientX - box.left) / scale, (event.clientY - box.top) / scale);
  };
  const press = (body: Body, event: KeyboardEvent<SVGGElement>) => {
    const next = nodeAfter(event.key, body, all);
    const siblings = event.currentTarget.parentElement?.children;
    if (next) (siblings?.[all.indexOf(next)] as SVGGElement | undefined)?.focus();
    else if (event.key === "Enter" || event.key === " ") onSelect(body.node.id);
    else if (event.key === "Escape") onSelect(null);
    else return;
    event.preventDefault();
  };

  return (
    <svg viewBox={`0 0 ${width} ${height}`} data-settled={settled} className="absolute inset-0 size-full select-none">
      <title>
        Team memory graph. Arrow keys move to the nearest node, Page Down to each in turn, and Enter selects one.
      </title>
      <marker id="arrow" viewBox="0 0 10 10" refX={7} refY={5} markerWidth={4.5} markerHeight={4.5} orient="auto">
        <path d="M0 0L10 5L0 10Z" fill="var(--color-intervention)" />
      </marker>
      <rect width={width} height={height} fill="transparent" onPointerDown={() => onSelect(null)} />
      <g pointerEvents="none">
        {scene.edges.map(({ edge, weight }) => {
          const [from, to] = [bodies.get(edge.source), bodies.get(edge.target)];
          const mine = edge.source === pointed || edge.target === pointed;
          const faded = Boolean(pointed) && !mine;
          return (
            from &&
            to && <Edge key={edge.id} edge={edge} from={from} to={to} weight={mine ? 2 : weight} faded={faded} />
          );
        })}
      </g>
      <g>
        {all.map((body) => {
          const { node, r } = body;
          const hollow = node.kind === "collision" && node.status !== "risk";
          const calling =
            node.kind === "collision"
              ? node.status === "risk"
              : node.kind === "intervention" && node.status === "active";
          return (
            // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
            <g
              key={node.id}
              role="button"
              aria-label={`${node.kind}: ${node.name}`}
              aria-pressed={node.id === selected}
              tabIndex={node.id === tabStop ? 0 : -1}
              data-node={node.kind}
              data-focus={body.focus}
              transform={`translate(${body.x} ${body.y})`}
              opacity={near.has(node.id) ? 1 : !body.focus ? 0.3 : pointed ? 0.45 : 1}
              className="cursor-grab touch-none"
              onPointerDown={(event) => {
                event.currentTarget.setPointerCapture(event.pointerId);
                grabbed.current = { x: event.clientX, y: event.clientY, moved: false };
              }}
              onPointerMove={(event) => move(body, event)}
              onPointerUp={() => grabbed.current?.moved || onSelect(node.id)}
              onLostPointerCapture={() => {
                grabbed.current = null;
              }}
              onDoubleClick={() => release(body)}
              onPointerEnter={() => setHovered(node.id)}
              onPointerLeave={() => setHovered(null)}
              onFocus={() => setHovered(node.id)}
              onBlur={() => setHovered(null)}
              onKeyDown={(event) => press(body, event)}
            >
              <circle r={r + 5} fill="transparent" stroke={node.id === selected ? "var(--color-foreground)" : "none"} />
              {calling && body.pull > 0.5 && (
                <circle
                  r={r + 9}
                  fill={`var(--color-${node.kind})`}
                  opacity={0.12}
                  className="ripple"
                  pointerEvents="none"
                />
              )}
              <g className="appear">
                {causeOf(graph, node.id) && (
                  <g transform="translate(7 -2)" opacity={0.4}>
                    <Shape kind={node.kind} r={r} hollow={hollow} />
                  </g>
                )}
                <Shape kind={node.kind} r={r} hollow={hollow} />
              </g>
            </g>
          );
        })}
      </g>
      <g pointerEvents="none" style={{ font: labelFont(width) }}>
        {labels.map((label) => (
          <g key={label.id} data-label={label.id} transform={`translate(${label.x} ${label.y})`}>
            <rect
              width={label.width}
              height={label.height}
              rx={4}
              fill="white"
              opacity={bodies.has(label.id) ? 0.85 : 1}
            />
            <text x={5} y={14.5} fill={`var(--color-${bodies.has(label.id) ? "foreground" : "intervention"})`}>
              {label.text}
            </text>
          </g>
        ))}
      </g>
    </svg>
  );
}
