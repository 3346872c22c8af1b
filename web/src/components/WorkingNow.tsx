import { Changes } from "@/components/Changes";
import { Badge } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import { Shortened, Unsent } from "@/components/ui/more";
import type { ScreenStatus, Snapshot, Task, Unseen, WorkspaceStatus } from "@/lib/contract";
import { ago, clock } from "@/lib/time";

const MOST_MEMBERS = 4;
const MOST_TASKS = 3;
const TASK_WORDS: Partial<Record<Task["status"], string>> = { started: "task", requires_verdict: "held" };

export function WorkingNow({ snapshot }: { snapshot: Snapshot }) {
  const { workspaces, screens, tasks, unseen, members, member: me } = snapshot;
  const present = [...new Set([...workspaces, ...screens, ...tasks].map(({ member }) => member))].sort();
  const absent = members.filter((name) => !present.includes(name) && !unseen.some(({ member }) => member === name));
  const working = [...present.filter((name) => name === me), ...present.filter((name) => name !== me)].map((name) => {
    const theirs = ({ member }: { member: string }) => member === name;
    return (
      <Member
        key={name}
        name={name}
        isMe={name === me}
        workspaces={workspaces.filter(theirs)}
        screens={screens.filter(theirs)}
        tasks={tasks.filter(theirs)}
      />
    );
  });
  return (
    <Panel title="Working now" className="flex flex-1 flex-col">
      {unseen.length > 0 && (
        <ul className="mb-2">
          <Doubts unseen={unseen} />
        </ul>
      )}
      <Shortened items={working} most={MOST_MEMBERS} className="space-y-2" />
      <Unsent count={snapshot.left_out.tasks} what="more tasks" command="podmate task list" />
      {absent.length > 0 && <p className="mt-2 text-xs text-muted-foreground">Not reporting: {absent.join(", ")}</p>}
    </Panel>
  );
}

/** With these on the page, no collision cannot be taken for safe. */
function Doubts({ unseen }: { unseen: Unseen[] }) {
  const never = unseen.filter(({ why, reported_at }) => why === "absent" && !reported_at);
  return (
    <li aria-label="Not known to be clear" className="space-y-0.5 text-xs text-amber-800">
      {unseen
        .filter((one) => !never.includes(one))
        .map((one) => (
          <p key={`${one.member} ${one.checkout} ${one.reported_at}`}>{doubt(one)}</p>
        ))}
      {never.length > 0 && <p>Not reporting: {never.map(({ member }) => member).join(", ")}</p>}
    </li>
  );
}

function doubt({ member, why, reported_at, until, checkout }: Unseen): string {
  if (why === "paused") return `${member} has paused sharing${until ? ` until ${clock(until)}` : ""}`;
  return `${member}${checkout ? ` (${checkout})` : ""} last reported ${reported_at ? ago(reported_at) : "long ago"}`;
}

interface Props {
  name: string;
  isMe: boolean;
  workspaces: WorkspaceStatus[];
  screens: ScreenStatus[];
  tasks: Task[];
}

function Member({ name, isMe, workspaces, screens, tasks }: Props) {
  const latest = workspaces.map(({ reported_at }) => reported_at).sort((a, b) => Date.parse(b) - Date.parse(a))[0];
  // Two of a member's screens may show the same.
  const seen = new Map(screens.map((screen) => [screen.origin + onScreen(screen), screen]));
  const declared = tasks.map(({ id, status, text }) => (
    <li key={id}>
      <Badge tone={status === "planned" ? "slate" : status === "started" ? "green" : "amber"} className="py-0">
        {TASK_WORDS[status] ?? status}
      </Badge>{" "}
      {text.title}
    </li>
  ));
  return (
    <li className="space-y-0.5 text-xs text-muted-foreground">
      <p className="flex flex-wrap items-baseline justify-between gap-x-2">
        <b className="min-w-0 text-sm font-semibold text-foreground">{isMe ? `${name} (you)` : name}</b>
        {latest && (
          <time dateTime={latest} className="shrink-0">
            {ago(latest)}
          </time>
        )}
      </p>
      {workspaces.map((workspace) => (
        <Changes key={workspace.workspace} workspace={workspace} isMine={isMe} named={workspaces.length > 1} />
      ))}
      {[...seen].map(([key, screen]) => (
        <p key={key}>
          <Badge tone="blue" className="py-0">
            {screen.origin}
          </Badge>{" "}
          {onScreen(screen)}
        </p>
      ))}
      <Shortened items={declared} most={MOST_TASKS} className="space-y-0.5" />
    </li>
  );
}

function onScreen({ observation: { mode, file, symbol, unsaved, topic, source } }: ScreenStatus): string {
  if (mode === "editing")
    return `${file ?? "An editor"}${symbol ? `, in ${symbol}` : ""}${unsaved ? " (unsaved)" : ""}`;
  if (mode === "research") return `Reading ${topic ?? source ?? "a page"}${topic && source ? ` (${source})` : ""}`;
  return "Nothing that Podmate reads";
}
