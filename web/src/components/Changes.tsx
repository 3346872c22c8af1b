import { Unsent } from "@/components/ui/more";
import { cn } from "@/lib/cn";
import type { WorkspaceStatus } from "@/lib/contract";
import { ago } from "@/lib/time";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** One checkout's work. Its line opens to a list of the files. */
export function Changes({ workspace, isMine, named }: { workspace: WorkspaceStatus; isMine: boolean; named: boolean }) {
  const { repo, branch, files, file_count, reported_at, notes, target, fetched_at, parked } = workspace;
  const mainAge = fetched_at ? Date.now() - Date.parse(fetched_at) : 0;
  const changed = file_count === 0 && notes.length > 0 ? "No changes reported" : describe(files[0]?.path, file_count);
  const line = `${named ? `${workspace.checkout}: ` : ""}${changed} on ${branch ?? "a detached HEAD"}`;
  return (
    <>
      {file_count === 0 ? (
        <p>{line}</p>
      ) : (
        <details>
          <summary className="cursor-pointer">{line}</summary>
          <p>
            In {repo}, {ago(reported_at)}:
          </p>
          <ul className="list-disc pl-4">
            {files.map(({ path }) => (
              <li key={path}>{path}</li>
            ))}
          </ul>
          <Unsent count={file_count - files.length} what="more files" command="podmate status --json" />
        </details>
      )}
      {fetched_at && (isMine || mainAge >= HOUR) && (
        <p className={cn(mainAge >= DAY && "text-amber-800")}>
          {target} fetched {mainAge < HOUR ? "within the hour" : ago(fetched_at)}
        </p>
      )}
      {parked.length > 0 && (
        <p>Parked: {parked.map((one) => (one.how === "stash" ? "a stash" : one.branch)).join(", ")}</p>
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
