import {
  forceCollide,
  forceLink,
  forceManyBody,
  forceSimulation,
  forceX,
  forceY,
  type SimulationNodeDatum,
} from "d3-force";
import { useEffect, useLayoutEffect, useReducer, useRef, useState } from "react";
import type { Placed, Scene } from "@/components/graph/scene";

export type Body = Placed & SimulationNodeDatum & { x: number; y: number };

const SETTLING_TICKS = 150;
const FRAME_MS = 1000 / 60;
const MAX_SKIPPED = 8;

const still = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Settles a scene with d3-force. Nodes keep their places from one scene to the next, and stay where they are dropped. */
export function useForces(scene: Scene, width: number, height: number) {
  const [simulation] = useState(() => forceSimulation<Body>().alphaDecay(0.045).stop());
  const bodies = useRef(new Map<string, Body>());
  const shape = useRef("");
  const drawnAt = useRef(0);
  const [, redraw] = useReducer((frame: number) => frame + 1, 0);

  useEffect(() => () => void simulation.stop(), [simulation]);

  useLayoutEffect(() => {
    const next = scene.nodes.map((placed, index): Body => {
      const fresh = { x: placed.homeX + ((index * 7) % 21) - 10, y: placed.homeY + ((index * 37) % 41) - 20 };
      return Object.assign(bodies.current.get(placed.node.id) ?? fresh, placed);
    });
    bodies.current = new Map(next.map((body) => [body.node.id, body]));
    const links = scene.edges.map(({ edge }) => ({ ...edge }));
    const crowd = Math.min(1, 40 / next.length);
    simulation
      .nodes(next)
      .force(
        "link",
        forceLink<Body, (typeof links)[number]>(links)
          .id((body) => body.node.id)
          .distance(width * 0.1)
          .strength((link) => link.strength * 0.01),
      )
      .force(
        "charge",
        forceManyBody<Body>()
          .strength(-130 * crowd)
          .distanceMax(70),
      )
      .force(
        "x",
        forceX<Body>((body) => body.homeX).strength((body) => (body.pull < 0.5 ? 0.04 : body.pull)),
      )
      .force(
        "y",
        forceY<Body>((body) => body.homeY).strength((body) => body.pull),
      )
      .force(
        "collide",
        forceCollide<Body>((body) => body.r + 2 + 8 * crowd),
      )
      .force("walls", () => {
        for (const body of next) {
          body.x = Math.max(body.r + 6, Math.min(width - body.r - 6, body.x));
          body.y = Math.max(body.r + 6, Math.min(height - body.r - 6, body.y));
        }
      })
      .on("tick", () => {
        // A slow machine draws fewer frames, and settles in the same time.
        const missed = Math.floor((performance.now() - drawnAt.current) / FRAME_MS) - 1;
        if (missed > 0 && simulation.alpha() >= simulation.alphaMin()) simulation.tick(Math.min(missed, MAX_SKIPPED));
        drawnAt.current = performance.now();
        redraw();
      });

    // Most snapshots change only words, and must not shake the picture.
    const now = JSON.stringify([
      next.map((body) => [body.node.id, body.homeX, body.homeY, body.r]).sort(),
      links.length,
    ]);
    if (now !== shape.current) {
      shape.current = now;
      if (still()) simulation.alpha(1).tick(SETTLING_TICKS);
      else simulation.alpha(0.8).restart();
    }
    redraw();
  }, [scene, width, height, simulation]);

  const drag = (body: Body, x: number, y: number) => {
    body.x = body.fx = Math.max(body.r, Math.min(width - body.r, x));
    body.y = body.fy = Math.max(body.r, Math.min(height - body.r, y));
    if (!still()) simulation.alpha(0.15).restart();
    redraw();
  };
  const release = (body: Body) => {
    body.fx = body.fy = null;
    if (still()) simulation.alpha(1).tick(SETTLING_TICKS);
    else simulation.alpha(0.5).restart();
    redraw();
  };
  return { bodies: bodies.current, drag, release, settled: still() || simulation.alpha() < simulation.alphaMin() };
}
