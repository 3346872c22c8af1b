/** What the gateway sends: `schemas/graph.py`, `schemas/api.py` and `podmate/gateway/room.py`. */

export type NodeKind = "engineer" | "feature" | "file" | "collision" | "intervention";
export type EdgeKind = "owns" | "editing" | "touches" | "collides" | "warns" | "learned_from";
export type Mode = "risk" | "learning" | "whole";
export type Severity = "info" | "warn" | "critical";
export type Answer = "accepted" | "dismissed";
export type Action = "ping_teammate" | "open_sync_pr" | "hand_over" | "rebase_on_main";

export interface GraphNode {
  id: string;
  kind: NodeKind;
  label: string;
  name: string;
  status: "stable" | "active" | "risk" | "learned";
  summary: string;
  modes: Mode[];
  rank?: number;
  severity?: Severity;
}

export interface GraphEdge {
  id: string;
  kind: EdgeKind;
  source: string;
  target: string;
  strength: number;
  modes: Mode[];
  evidence?: { lesson: string; intervention: string; member: string };
}

export interface Figure {
  id: string;
  label: string;
  value: string;
  detail: string;
}

export interface LoopStep extends Figure {
  status: "idle" | "active" | "complete";
}

export interface Activity {
  id: string;
  at: string;
  badge: string;
  kind: "editing" | "collision" | "warns" | "outcome" | "learned_from";
  label: string;
  detail: string;
  nodeId?: string;
}

export interface PodGraph {
  podId: string;
  generatedAt: string;
  nodes: GraphNode[];
  edges: GraphEdge[];
  metrics: Figure[];
  loop: LoopStep[];
  activity: Activity[];
  story?: { happened: string; did: string; learned: string; nodeId: string };
}

export interface Workspace {
  member: string;
  workspace: string;
  checkout: string;
  repo: string;
  branch: string | null;
  notes: string[];
  reported_at: string;
  file_count: number;
  files: { path: string }[];
  target: string | null;
  fetched_at: string | null;
  parked: { how: "branch" | "stash"; branch: string | null; file_count: number }[];
}

export interface Unseen {
  member: string;
  why: "paused" | "silent" | "absent";
  reported_at: string | null;
  until: string | null;
  checkout: string | null;
}

export interface OpenCard {
  intervention: {
    id: string;
    at: string;
    kind: "file" | "main" | "screen" | "research" | "task";
    severity: Severity;
    repo_id: string;
    path: string;
    engineers: string[];
    sides: { member: string; branch: string | null }[];
    message: string;
    why: string;
    next_step: string;
    action: Action;
    seen_before: { owner: string } | null;
    voice: string | null;
    to: string[] | null;
  };
  answers: { member: string; answer: Answer }[];
  parts: { id: string; path: string; severity: Severity; engineers: string[]; names: string[]; ways_out: string[] }[];
  part_count: number;
  owner: string | null;
  action: Action | null;
}

export const interrupts = ({ to, engineers }: OpenCard["intervention"], member: string) =>
  (to ?? engineers).includes(member);

export interface ScreenStatus {
  member: string;
  origin: "screen" | "agent";
  observation: {
    mode: "editing" | "research" | "other";
    file?: string;
    symbol?: string;
    unsaved?: boolean;
    topic?: string;
    source?: string;
  };
}

export interface Task {
  id: string;
  member: string;
  text: { title: string };
  status: "planned" | "started" | "requires_verdict" | "duplicate";
}

export interface RoomStatus {
  room: boolean;
  bridge: boolean;
  voice: boolean;
  problem: string | null;
}

export interface RoomTokens {
  url: string;
  token: string;
  screen_token: string;
}

export interface Lesson {
  id: string;
  kind: "owner" | "quiet";
  member: string;
  learned_at: string;
}

export interface Uncompared {
  files: number;
  checkouts: number;
  behind: "late" | "failed" | null;
}

export interface SyncPull {
  intervention: string;
  at: string;
  state: "waiting" | "done" | "failed";
  detail: string;
  engineers: string[];
  url: string | null;
}

export interface Snapshot {
  pod: string;
  member: string;
  replay: boolean;
  members: string[];
  workspaces: Workspace[];
  cards: OpenCard[];
  taught: { lesson: Lesson; count: number; summary: string }[];
  graph: PodGraph;
  screens: ScreenStatus[];
  tasks: Task[];
  unseen: Unseen[];
  uncompared: Uncompared;
  pulls: SyncPull[];
}
