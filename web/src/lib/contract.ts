/** The gateway's types, with names for the parts of them that the page passes around. */

import type { Edge, Intervention, Node } from "@/lib/generated";

export type * from "@/lib/generated";

// The DOM has a Node of its own.
export type GraphNode = Node;
export type GraphEdge = Edge;
export type NodeKind = Node["kind"];
export type EdgeKind = Edge["kind"];
export type Mode = Node["modes"][number];

export const interrupts = ({ to, engineers }: Intervention, member: string) => (to ?? engineers).includes(member);
