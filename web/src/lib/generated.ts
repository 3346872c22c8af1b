/** Generated from the gateway's OpenAPI document by `make types`. */

export type AnyAnswer =
  | Snapshot
  | RoomStatus
  | RoomTokens
  | PodStatus
  | Membership
  | Invitation
  | Invite
  | Timeline
  | PodReport
  | PendingInvite
  | OutcomeAcknowledged;

/**
 * All that the page shows, with each list cut to what fits on it. `taught` has `lessons` by answer.
 */
export interface Snapshot {
  pod: string;
  member: string;
  replay: boolean;
  members: string[];
  workspaces: WorkspaceStatus[];
  cards: OpenCard[];
  lessons: Lesson[];
  graph: PodGraph;
  screens: ScreenStatus[];
  tasks: Task[];
  unseen: Unseen[];
  uncompared: Uncompared;
  taught: Taught[];
  pulls: SyncPull[];
  updates: Update[];
  left_out: LeftOut;
  alike: LookAlike[];
}
/**
 * `fetched_at` is when its copy of `target` was last known to be the remote's, to ten minutes.
 *
 * With any `notes`, it has work that is not in its report. `omitted` counts the changed files among that.
 */
export interface WorkspaceStatus {
  member: string;
  workspace: string;
  checkout: string;
  repo: string;
  branch: string | null;
  operation: string | null;
  notes: string[];
  reported_at: string;
  file_count: number;
  files: FileStatus[];
  target: string | null;
  fetched_at: string | null;
  parked: ParkedStatus[];
  omitted: number;
}
export interface FileStatus {
  path: string;
  status: "added" | "deleted" | "modified" | "renamed" | "undone";
  lines: [number, number][];
  symbols: string[];
}
export interface ParkedStatus {
  how: "branch" | "stash";
  branch: string | null;
  file_count: number;
}
/**
 * `parts` are the first of the `part_count` other interventions on this card.
 *
 * `owner` and `action` are what accepting it would teach, or null where that differs between its files. `names` are
 * those of its sides, as `first` takes them.
 */
export interface OpenCard {
  intervention: Intervention;
  answers: Given[];
  parts: Part[];
  part_count: number;
  owner: string | null;
  action: "hand_over" | "open_sync_pr" | "ping_teammate" | "rebase_on_main" | null;
  names: string[];
}
/**
 * A record of `podmate.interventions`. Delivery is at least once: drop ids that you have seen.
 *
 * It interrupts only `to`, where that is set. For a member in `part_of`, it belongs to the card that the intervention
 * named there gave them. `muted` are those who had asked not to be told.
 */
export interface Intervention {
  v: number;
  id: string;
  pod: string;
  at: string;
  kind: "build" | "duplicate" | "file" | "main" | "main_build" | "main_duplicate" | "research" | "screen" | "task";
  severity: "critical" | "info" | "warn";
  repo: string;
  path: string;
  engineers: string[];
  message: string;
  why: string;
  next_step: string;
  action: "hand_over" | "open_sync_pr" | "ping_teammate" | "rebase_on_main";
  cause:
    | "binary"
    | "both_added"
    | "changed_signature"
    | "clashing_requirements"
    | "defined_twice"
    | "directory_rename"
    | "dropped_import"
    | "duplicate_task"
    | "file_directory"
    | "file_type"
    | "modify_delete"
    | "moved_name"
    | "open_file"
    | "removed_name"
    | "rename_delete"
    | "rename_rename"
    | "renamed_name"
    | "same_change"
    | "same_definition"
    | "same_file"
    | "same_function"
    | "same_lines"
    | "same_migration"
    | "same_name"
    | "same_spelling"
    | "same_topic"
    | "similar_task"
    | "submodule"
    | "unexported_name"
    | "unknown";
  conflict: boolean;
  symbols: string[];
  sides: Side[];
  episode: string;
  replay: boolean;
  seen_before: Precedent | null;
  voice: string | null;
  to: string[] | null;
  topic: string | null;
  source: string | null;
  repo_id: string;
  part_of: {
    [k: string]: string;
  };
  muted: string[];
  parts: number;
  breakage?: Breakage;
  driver: string | null;
  plan: Plan | null;
  alike?: Alike | null;
  unpushed: boolean;
}
/**
 * One party's part in a collision. `lines` are inclusive, as numbered in that party's copy of the file.
 *
 * A screen or a task stands in for a workspace, with the name on the screen, the topic or the title as its `path`.
 * `rebase` is a git command that ends the conflict when this party runs it, by leaving out commits that have landed.
 * Only a pushed branch has `pushed_at`, the time of its last commit. Its `member` is that commit's author.
 */
export interface Side {
  member: string;
  workspace: string;
  checkout: string;
  branch: string | null;
  path: string;
  status: "added" | "deleted" | "modified" | "renamed" | "undone" | "declared" | "researching" | "unsaved" | "viewing";
  lines: [number, number][];
  rebase: string | null;
  pushed_at?: string;
}
/**
 * What the pod learned from an earlier collision in this file.
 */
export interface Precedent {
  owner: string;
  action: "hand_over" | "open_sync_pr" | "ping_teammate" | "rebase_on_main";
}
/**
 * Why a merge will not build. The workspace `by` took the name away, unless the main branch or no one did.
 *
 * `to` is its new name or file, or what two migrations share. `also` are the other files that it breaks. `on_main`
 * and `main_line` are the main branch's file and line. `merged` is set once the branch has taken that in without
 * adapting, and stands for its edits then.
 */
export interface Breakage {
  by?: string;
  to?: string;
  also?: string[];
  on_main?: string;
  main_line?: number;
  merged?: string;
}
/**
 * `first` and `then` are the two sides, by the names that their card gives them. `workspace` is that of `first`.
 *
 * It is Podmate's proposal, made on some `ground`, until a member records it. That member is `by`.
 * With `keep`, the two are the same change: `first` stays, and `then` is dropped.
 */
export interface Plan {
  first: string;
  then: string;
  workspace: string;
  ground: "committed" | "earlier" | "pushed" | "smaller" | null;
  by: string | null;
  note: string;
  keep?: boolean;
}
/**
 * `why` the two sides look like the same change. It is `confirmed` by a verdict. `commit` is the main branch's.
 */
export interface Alike {
  why: string;
  commit?: string;
  confirmed?: boolean;
}
export interface Given {
  member: string;
  answer: "accepted" | "dismissed";
}
/**
 * `names` tell one member's two checkouts apart.
 */
export interface Part {
  id: string;
  path: string;
  severity: "critical" | "info" | "warn";
  engineers: string[];
  names: string[];
  ways_out: string[];
}
/**
 * A lesson in force. Its evidence is `member`'s answer to `intervention`, or with `by_git`, a conflict on it.
 *
 * The lessons that one answer to a whole card taught have the same `choice`, and are forgotten together.
 */
export interface Lesson {
  id: string;
  kind: "owner" | "quiet";
  subject: Subject;
  summary: string;
  intervention: string;
  member: string;
  learned_at: string;
  owner: string | null;
  action: "hand_over" | "open_sync_pr" | "ping_teammate" | "rebase_on_main" | null;
  until: string | null;
  choice: string | null;
  by_git: boolean;
}
/**
 * What repeats of one collision have in common. `engineers` are sorted.
 */
export interface Subject {
  kind: "build" | "duplicate" | "file" | "main" | "main_build" | "main_duplicate" | "research" | "screen" | "task";
  repo: string;
  repo_id: string;
  path: string;
  /**
   * @minItems 1
   */
  engineers: [string, ...string[]];
}
export interface PodGraph {
  podId: string;
  generatedAt: string;
  nodes: Node[];
  edges: Edge[];
  metrics: Metric[];
  loop: LoopStep[];
  activity: Activity[];
  story?: Story | null;
  causes?: Cause[];
}
/**
 * `label` is short, `name` is in full, and `summary` says why the node matters.
 *
 * `modes` are those that highlight it, and `rank` orders the risk paths from 1. `refs` are the ids of the episodes
 * or interventions that were collapsed into it. A collision or an intervention can be `partOf` one of the `causes`.
 */
export interface Node {
  id: string;
  kind: "collision" | "engineer" | "feature" | "file" | "intervention";
  label: string;
  name: string;
  status: "active" | "learned" | "risk" | "stable";
  summary: string;
  modes: ("learning" | "risk" | "whole")[];
  rank?: number | null;
  severity?: "critical" | "info" | "warn" | null;
  refs?: string[];
  partOf?: string | null;
}
export interface Edge {
  id: string;
  kind: "collides" | "editing" | "learned_from" | "owns" | "touches" | "warns";
  source: string;
  target: string;
  strength: number;
  modes: ("learning" | "risk" | "whole")[];
  evidence?: Evidence | null;
}
/**
 * The lesson behind an edge, and the accepted, real outcome behind that, or with `by_git` the conflict.
 */
export interface Evidence {
  lesson: string;
  intervention: string;
  member: string;
  byGit?: boolean;
}
export interface Metric {
  id: string;
  label: string;
  value: string;
  detail: string;
}
export interface LoopStep {
  id: "adapt" | "observe" | "outcome" | "predict" | "store";
  label: string;
  value: string;
  detail: string;
  status: "active" | "complete" | "idle";
}
/**
 * `badge` is a word for the row, finer than its kind.
 */
export interface Activity {
  id: string;
  at: string;
  badge: string;
  kind: "collision" | "editing" | "learned_from" | "outcome" | "warns";
  label: string;
  detail: string;
  nodeId?: string | null;
}
/**
 * The first risk path, in three sentences.
 */
export interface Story {
  happened: string;
  did: string;
  learned: string;
  nodeId: string;
}
/**
 * Several collisions that one change caused, and one card told of.
 */
export interface Cause {
  id: string;
  label: string;
  name: string;
  summary: string;
}
export interface ScreenStatus {
  member: string;
  origin: "agent" | "screen";
  observation: Observation;
}
/**
 * What one screen shows. `file` is as the screen names it: a bare name, or the end of a path.
 */
export interface Observation {
  mode: "editing" | "other" | "research";
  file?: string | null;
  symbol?: string | null;
  activity?: string | null;
  unsaved?: boolean;
  topic?: string | null;
  source?: string | null;
}
/**
 * `matches` are as of its last plan or start. `overridden`: a person started it although it was held.
 */
export interface Task {
  id: string;
  member: string;
  text: TaskText;
  status: "cancelled" | "done" | "duplicate" | "planned" | "requires_verdict" | "started";
  workspace: string | null;
  matches: Match[];
  overridden: boolean;
}
/**
 * `action` is what is done, such as add or remove. `component` is where, such as server or client.
 */
export interface TaskText {
  title: string;
  scope?: string;
  action?: string | null;
  component?: string | null;
}
/**
 * Another task that resembles this one. Only an `escalated` match asks for a verdict; the others inform.
 */
export interface Match {
  task: string;
  member: string;
  text: TaskText;
  status: "cancelled" | "done" | "duplicate" | "planned" | "requires_verdict" | "started";
  score: number;
  reason: string;
  escalated: boolean;
  verdict: "distinct" | "duplicate" | null;
  verdict_reason: string | null;
}
/**
 * `silent`: old work still stands. `absent`: none does. `checkout` is set if the member's other ones report.
 */
export interface Unseen {
  member: string;
  why: "absent" | "paused" | "silent";
  reported_at: string | null;
  until: string | null;
  checkout: string | null;
}
/**
 * How many `files` two sides changed that could not be compared, and how many `checkouts` report only in part.
 *
 * With `behind`, the view lacks some of what the server has accepted.
 */
export interface Uncompared {
  files: number;
  checkouts: number;
  behind: "failed" | "late" | null;
}
/**
 * What one answer taught: `count` lessons, of which this is the first.
 */
export interface Taught {
  lesson: Lesson;
  count: number;
  summary: string;
}
/**
 * `detail` says what was done, or what is missing. After `failed`, accepting the intervention again tries anew.
 */
export interface SyncPull {
  intervention: string;
  at: string;
  state: "done" | "failed" | "waiting";
  detail: string;
  engineers: string[];
  url: string | null;
}
/**
 * A record of `podmate.updates`. Delivery is at least once: drop each `key` that you have seen.
 *
 * `id` is the card of the member that it is `to`, and `intervention` the part of that card that it is about. `by` is
 * the other side. `workspaces` are the checkouts that wait. With `final`, nothing there collides any more.
 */
export interface Update {
  v: number;
  update: "answered" | "asked" | "cleared" | "landed" | "shared";
  id: string;
  message: string;
  command: string | null;
  key: string;
  pod: string;
  at: string;
  intervention: string;
  kind: "build" | "duplicate" | "file" | "main" | "main_build" | "main_duplicate" | "research" | "screen" | "task";
  severity: "critical" | "info" | "warn";
  repo: string;
  path: string;
  engineers: string[];
  to: string[];
  by: string;
  workspaces: string[];
  final: boolean;
  plan: Plan | null;
  replay: boolean;
}
/**
 * How many of each a snapshot has no room for.
 */
export interface LeftOut {
  cards: number;
  lessons: number;
  tasks: number;
  activity: number;
}
/**
 * Two sides, or one and the main branch, that look like the same change.
 */
export interface LookAlike {
  episode: string;
  names: string[];
  path: string;
  why: string;
}
/**
 * `room`: LiveKit is set up, or else `problem` may say why not. `bridge`: one is in it. `voice`: it can speak.
 */
export interface RoomStatus {
  room: boolean;
  bridge: boolean;
  voice: boolean;
  problem: string | null;
}
/**
 * `token` is for cards, answers and speech. `screen_token` is for sharing a screen.
 */
export interface RoomTokens {
  url: string;
  identity: string;
  token: string;
  screen_token: string;
}
/**
 * No `collisions` means clear only if nothing is `uncompared` and no one is `unseen`.
 *
 * `interventions` wait for this member's answer, and `answered` are those still open that have it.
 */
export interface PodStatus {
  pod: string;
  member: string;
  replay: boolean;
  settings: PodSettings;
  members: string[];
  workspaces: WorkspaceStatus[];
  collisions: CollisionStatus[];
  interventions: Intervention[];
  screens: ScreenStatus[];
  tasks: Task[];
  unseen: Unseen[];
  uncompared: Uncompared;
  answered: Intervention[];
  updates: Update[];
}
/**
 * The least severity that gets a card, how long clear before it re-arms, and how long a dismissal lasts.
 *
 * People look away from a file or a page for minutes, so what screens show has a settle time of its own.
 * `research_at` and `escalate_at` are the scores at which research overlaps, and at which a task needs a verdict.
 * Collisions that one member's reports open within `together_seconds` of each other are one card.
 */
export interface PodSettings {
  interrupt_at: "critical" | "info" | "warn";
  settle_seconds: number;
  quiet_days: number;
  screen_settle_seconds: number;
  research_at: number;
  escalate_at: number;
  together_seconds: number;
}
/**
 * `settling`: gone for now, and closed if it stays so. With the cause `unknown`, the file could not be compared.
 */
export interface CollisionStatus {
  kind: "build" | "duplicate" | "file" | "main" | "main_build" | "main_duplicate" | "research" | "screen" | "task";
  repo: string;
  path: string;
  severity: "critical" | "info" | "warn";
  cause:
    | "binary"
    | "both_added"
    | "changed_signature"
    | "clashing_requirements"
    | "defined_twice"
    | "directory_rename"
    | "dropped_import"
    | "duplicate_task"
    | "file_directory"
    | "file_type"
    | "modify_delete"
    | "moved_name"
    | "open_file"
    | "removed_name"
    | "rename_delete"
    | "rename_rename"
    | "renamed_name"
    | "same_change"
    | "same_definition"
    | "same_file"
    | "same_function"
    | "same_lines"
    | "same_migration"
    | "same_name"
    | "same_spelling"
    | "same_topic"
    | "similar_task"
    | "submodule"
    | "unexported_name"
    | "unknown";
  engineers: string[];
  status: "open" | "settling";
  held: "bot" | "dormant" | "other_target" | "parked" | "review" | null;
  landed: boolean;
  episode: string;
  conflict: boolean;
  sides: Side[];
  driver: string | null;
  alike?: Alike | null;
  target: string | null;
}
/**
 * `token` stands for one member on one device. `key` keys the hashes in the pod's reports; a browser gets none.
 */
export interface Membership {
  pod: string;
  member: string;
  device: string;
  token: string;
  key: string;
}
/**
 * Whom an invite would make its holder. If it is `shared`, it is a replay's link, which serves many viewers.
 *
 * It is their `own` if the member made it, and so has joined already.
 */
export interface Invitation {
  pod: string;
  member: string;
  shared: boolean;
  own: boolean;
}
export interface Invite {
  url: string;
}
/**
 * `seconds` has a time for each step so far, counted from the first. If it is `cut`, later steps are left out.
 *
 * `stopped`: `podmate replay` was interrupted before the end of its recording.
 */
export interface Timeline {
  state: "ended" | "playing" | "stopped";
  seconds: number[];
  cut: boolean;
}
/**
 * Lists are newest first, and `periods` oldest first. Each of those lasts one `step`.
 *
 * `unjudged` counts the cards that git has no say on: those about screens and tasks, and those that closed before
 * endings were recorded. With `cut`, there were too many, and `since` is later than was asked for.
 */
export interface PodReport {
  since: string;
  until: string;
  tally: Tally;
  warned: Warned | null;
  files: BusyFile[];
  step: "day" | "hour" | "week";
  periods: Period[];
  cards: ReportedCard[];
  missed: Missed[];
  unjudged: number;
  cut: boolean;
}
export interface Tally {
  avoided: number;
  resolved_in_merge: number;
  abandoned: number;
  open: number;
  missed: number;
}
/**
 * Over the `cards` whose work has been merged, in seconds.
 */
export interface Warned {
  cards: number;
  shortest: number;
  median: number;
  longest: number;
}
export interface BusyFile {
  repo: string;
  path: string;
  cards: number;
  missed: number;
}
export interface Period {
  start: string;
  tally: Tally;
}
/**
 * `ended` is git's word, and null while the card is open. `answer` is its members' opinion, the latest given.
 *
 * `paths` are all its files. `warned_seconds` is how long before the merge it came, where there has been one.
 */
export interface ReportedCard {
  id: string;
  path: string;
  ended: "abandoned" | "avoided" | "resolved_in_merge" | null;
  at: string;
  repo: string;
  kind: "build" | "duplicate" | "file" | "main" | "main_build" | "main_duplicate" | "research" | "screen" | "task";
  severity: "critical" | "info" | "warn";
  conflict: boolean;
  paths: string[];
  warned_seconds: number | null;
  answer: "accepted" | "dismissed" | null;
}
/**
 * A conflict that no card foretold. `recorded`: its collision was known, but was quiet, muted or held back.
 */
export interface Missed {
  path: string;
  at: string;
  repo: string;
  operation: string;
  recorded: boolean;
}
/**
 * `expires_at` is null when a newcomer has not joined, and their invite no longer works.
 */
export interface PendingInvite {
  member: string;
  expires_at: string | null;
}
/**
 * Kafka has the answer, at `position`. `pull` is set if its action was `open_sync_pr`.
 */
export interface OutcomeAcknowledged {
  position: number;
  pull?: SyncPull | null;
}
