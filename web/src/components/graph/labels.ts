/** Places labels so that none overlaps another or a highlighted node. One that fits nowhere waits for a hover. */

import { NARROW } from "@/components/graph/scene";
import type { Body } from "@/components/graph/useForces";

export interface Label {
  id: string;
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export const labelFont = (width: number) =>
  `600 ${width < NARROW ? 11 : 13}px ${getComputedStyle(document.body).fontFamily}`;

const HEIGHT = 20;
const ruler = document.createElement("canvas").getContext("2d");

type Box = Pick<Label, "x" | "y" | "width" | "height">;

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Something to label. With no radius, the label sits on the point itself. */
export interface Wanted {
  id: string;
  text: string;
  x: number;
  y: number;
  r: number;
  leftmost?: boolean;
}

/** `wanted` is in order of importance. */
export function placeLabels(wanted: Wanted[], obstacles: Body[], width: number, height: number): Label[] {
  if (!ruler) return [];
  ruler.font = labelFont(width);
  const taken: Box[] = obstacles.map(({ x, y, r }) => ({ x: x - r, y: y - r, width: 2 * r, height: 2 * r }));
  const labels: Label[] = [];
  for (const { id, x, y, r, leftmost, ...about } of wanted) {
    const text = shortened(about.text, !r ? 36 : width < NARROW ? 16 : 24);
    const wide = Math.ceil(ruler.measureText(text).width) + 10;
    const centred = Math.max(0, Math.min(width - wide, x - wide / 2));
    const below = { x: centred, y: r ? y + r + 3 : y - HEIGHT / 2 };
    const left = { x: x - r - wide - 3, y: y - HEIGHT / 2 };
    const others = [
      { x: centred, y: y - r - HEIGHT - 3 },
      { x: x + r + 3, y: y - HEIGHT / 2 },
    ];
    const spots = r ? [...(leftmost ? [left, below] : [below, left]), ...others] : [below];
    const inside = (box: Box) => box.x >= 0 && box.y >= 0 && box.x + wide <= width && box.y + HEIGHT <= height;
    const free = spots
      .map((spot) => ({ ...spot, width: wide, height: HEIGHT }))
      .find((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    if (free) {
      taken.push(free);
      labels.push({ id, text, ...free });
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
