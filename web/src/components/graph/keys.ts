/** Which node a key leads to. */

import type { Body } from "@/components/graph/useForces";

const DIRECTIONS: Record<string, [number, number]> = {
  ArrowRight: [1, 0],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowUp: [0, -1],
};
const STEPS: Record<string, number> = { PageDown: 1, PageUp: -1 };
/** How far aside a node may be, for each step ahead. */
const WIDEST = 2.5;
const SIDEWAYS_COST = 3;

/**
 * An arrow leads to the nearest node that way, or stays at the edge. Arrows alone may miss a node in a crowd, so Page
 * Down and Page Up go through them all. Any other key leads nowhere.
 */
export function nodeAfter(key: string, from: Body, all: Body[]): Body | undefined {
  const step = STEPS[key];
  if (step) return all.at((all.indexOf(from) + step) % all.length);
  const [dx, dy] = DIRECTIONS[key] ?? [];
  if (dx === undefined || dy === undefined) return undefined;
  const ahead = all.flatMap((body) => {
    const [x, y] = [body.x - from.x, body.y - from.y];
    const [along, aside] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    // A node that is nearly level with this one is not that way.
    return along > 0 && aside < WIDEST * along ? { body, cost: along + SIDEWAYS_COST * aside } : [];
  });
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.body ?? from;
}
