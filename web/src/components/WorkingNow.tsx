import { Badge } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import { cn } from "@/lib/cn";
import type { ScreenStatus, Snapshot, Task, Unseen, WorkspaceStatus } from "@/lib/contract";
import { ago, clock } from "@/lib/time";

const MOST_TASKS = 3;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const TASK_WORDS: Partial<Record<Task["status"], string>> = { started: "task", requires_verdict: "held" };

export function WorkingNow({ snapshot }: { snapshot: Snapshot }) {
  const { workspaces, screens, tasks, unseen, members, member: me } = snapshot;
  const present = [...new Set([...workspaces, ...screens, ...tasks].map(({ member }) => member))].sort();
  const absent = members.filter((name) => !present.includes(name) && !unseen.some(({ member }) => member === name));
  return (
    <Panel title="Working now" className="flex flex-1 flex-col">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a list that scrolls must be reachable by keyboard */}
      <ul tabIndex={0} className="max-h-64 space-y-2 overflow-y-auto lg:max-h-72 lg:min-h-24">
        {unseen.length > 0 && <Doubts unseen={unseen} />}
        {present.map((name) => {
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
        })}
        {absent.length > 0 && <li className="text-xs text-muted-foreground">Not reporting: {absent.join(", ")}</li>}
      </ul>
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
  return (
    <li className="space-y-0.5 text-xs text-muted-foreground">
      <p className="flex items-baseline justify-between gap-2">
        <b className="truncate text-sm font-semibold text-foreground">{isMe ? `${name} (you)` : name}</b>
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
        <p key={key} className="line-clamp-2" title={onScreen(screen)}>
          <Badge tone="blue" className="py-0">
            {screen.origin}
          </Badge>{" "}
          {onScreen(screen)}
        </p>
      ))}
      {tasks.slice(0, MOST_TASKS).map(({ id, status, text }) => (
        <p key={id} className="line-clamp-2" title={text.title}>
          <Badge tone={status === "planned" ? "slate" : status === "started" ? "green" : "amber"} className="py-0">
            {TASK_WORDS[status] ?? status}
          </Badge>{" "}
          {text.title}
        </p>
      ))}
      {tasks.length > MOST_TASKS && <p>and {tasks.length - MOST_TASKS} more</p>}
    </li>
  );
}

function Changes({ workspace, isMine, named }: { workspace: WorkspaceStatus; isMine: boolean; named: boolean }) {
  const { repo, branch, files, file_count, reported_at, notes, target, fetched_at, parked } = workspace;
  const mainAge = fetched_at ? Date.now() - Date.parse(fetched_at) : 0;
  return (
    <>
      <p className="truncate" title={`${repo}, ${ago(reported_at)}: ${files.map((file) => file.path).join(", ")}`}>
        {named && `${workspace.checkout}: `}
        {file_count === 0 && notes.length > 0 ? "No changes reported" : describe(files[0]?.path, file_count)} on{" "}
        {branch ?? "a detached HEAD"}
      </p>
      {fetched_at && (isMine || mainAge >= HOUR) && (
        <p className={cn("truncate", mainAge >= DAY && "text-amber-800")}>
          {target} fetched {mainAge < HOUR ? "within the hour" : ago(fetched_at)}
        </p>
      )}
      {parked.length > 0 && (
        <p className="truncate">
          Parked: {parked.map((one) => (one.how === "stash" ? "a stash" : one.branch)).join(", ")}
        </p>
      )}
      {notes.map((note) => (
        <p key={note} className="text-amber-800">
          {note}
        </p>
      ))}
    </>
  );
}

function describe(latest: string | undefined, count: number): string {
  if (!latest) return count ? `${count} files` : "No changes";
  return latest.slice(latest.lastIndexOf("/") + 1) + (count > 1 ? ` +${count - 1}` : "");
}

function onScreen({ observation: { mode, file, symbol, unsaved, topic, source } }: ScreenStatus): string {
  if (mode === "editing")
    return `${file ?? "An editor"}${symbol ? `, in ${symbol}` : ""}${unsaved ? " (unsaved)" : ""}`;
  if (mode === "research") return `Reading ${topic ?? source ?? "a page"}${topic && source ? ` (${source})` : ""}`;
  return "Nothing that Podmate reads";
}
