import type { Tally } from "@/lib/contract";

/** In the order in which they are listed and stacked. */
export const ENDINGS: { key: keyof Tally; name: string; means: string; colour: string }[] = [
  {
    key: "avoided",
    name: "Avoided",
    means: "Both pieces of work went on, and git did not stop on it",
    colour: "bg-emerald-600",
  },
  {
    key: "resolved_in_merge",
    name: "Resolved in a merge",
    means: "It reached a merge, which conflicted or broke",
    colour: "bg-amber-400",
  },
  {
    key: "abandoned",
    name: "Abandoned",
    means: "One piece of work was dropped before it landed",
    colour: "bg-slate-400",
  },
  { key: "open", name: "Still open", means: "Its collision has not ended", colour: "bg-blue-300" },
  { key: "missed", name: "Missed", means: "Conflicts that no card foretold", colour: "bg-red-700" },
];

export const total = (tally: Tally) => ENDINGS.reduce((sum, { key }) => sum + tally[key], 0);
