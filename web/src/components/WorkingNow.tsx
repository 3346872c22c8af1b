import { Panel } from "@/components/ui/card";
import type { Snapshot } from "@/lib/contract";
import { ago } from "@/lib/time";

export function WorkingNow({ snapshot }: { snapshot: Snapshot }) {
  const { workspaces, members, member: me } = snapshot;
  const absent = members.filter((member) => !workspaces.some((workspace) => workspace.member === member));
  return (
    <Panel title="Working now" className="flex flex-1 flex-col">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a list that scrolls must be reachable by keyboard */}
      <ul tabIndex={0} className="max-h-64 space-y-2 overflow-y-auto lg:max-h-none lg:min-h-24 lg:flex-[1_1_0]">
        {workspaces.map(({ workspace, member, repo, branch, files, file_count, reported_at, notes }) => (
          <li key={workspace}>
            <p className="flex items-baseline justify-between gap-2">
              <b className="truncate font-semibold">{member === me ? `${member} (you)` : member}</b>
              <time dateTime={reported_at} className="shrink-0 text-xs text-muted-foreground">
                {ago(reported_at)}
              </time>
            </p>
            <p
              className="truncate text-xs text-muted-foreground"
              title={`${repo}: ${files.map((file) => file.path).join(", ")}`}
            >
              {describe(files[0]?.path, file_count)} on {branch ?? "a detached HEAD"}
            </p>
            {notes.map((note) => (
              <p key={note} className="text-xs text-amber-800">
                {note}
              </p>
            ))}
          </li>
        ))}
        {absent.length > 0 && <li className="text-xs text-muted-foreground">Not reporting: {absent.join(", ")}</li>}
      </ul>
    </Panel>
  );
}

function describe(latest: string | undefined, count: number): string {
  if (!latest) return count ? `${count} files` : "No changes";
  return latest.slice(latest.lastIndexOf("/") + 1) + (count > 1 ? ` +${count - 1}` : "");
}
