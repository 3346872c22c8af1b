/** Places labels so that none overlaps another or a highlighted node. One that fits nowhere waits for a hover. */

import type { Body } from "@/components/graph/useForces";

export interface Label {
  id: string;
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export const LABEL_FONT = "600 13px ui-sans-serif, system-ui, sans-serif";

const HEIGHT = 20;
const ruler = document.createElement("canvas").getContext("2d");

type Box = Pick<Label, "x" | "y" | "width" | "height">;

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** `wanted` is in order of importance. */
export function placeLabels(wanted: Body[], obstacles: Body[], width: number, height: number): Label[] {
  if (!ruler) return [];
  ruler.font = LABEL_FONT;
  const taken: Box[] = obstacles.map(({ x, y, r }) => ({ x: x - r, y: y - r, width: 2 * r, height: 2 * r }));
  const labels: Label[] = [];
  for (const { node, x, y, r } of wanted) {
    const text = shortened(node.label, width < 500 ? 14 : 24);
    const wide = Math.ceil(ruler.measureText(text).width) + 10;
    const centred = Math.max(0, Math.min(width - wide, x - wide / 2));
    const spots = [
      { x: centred, y: y + r + 3 },
      { x: x - r - wide - 3, y: y - HEIGHT / 2 },
      { x: centred, y: y - r - HEIGHT - 3 },
      { x: x + r + 3, y: y - HEIGHT / 2 },
    ].map((spot) => ({ ...spot, width: wide, height: HEIGHT }));
    const inside = (box: Box) => box.x >= 0 && box.y >= 0 && box.x + wide <= width && box.y + HEIGHT <= height;
    const free = spots.find((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    if (free) {
      taken.push(free);
      labels.push({ id: node.id, text, ...free });
    }
  }
  return labels;
}

/** Cut in the middle, since file names differ most at their ends. */
function shortened(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}
