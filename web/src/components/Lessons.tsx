import { Button } from "@/components/ui/button";
import { Panel } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import type { Snapshot } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";
import { ago } from "@/lib/time";
import { useAction } from "@/lib/useAction";

export function Lessons({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const { busy, error, run } = useAction();
  return (
    <Panel title="Lessons" data-keeps-focus tabIndex={-1} className="outline-none">
      {snapshot.taught.length === 0 && <p className="text-muted-foreground">None yet.</p>}
      <ul className="max-h-60 space-y-3 overflow-y-auto">
        {snapshot.taught.map(({ lesson: { id, kind, member, learned_at }, count, summary }) => (
          <li key={id} className="fade border-l-2 border-intervention pl-2.5">
            <p>{summary}</p>
            <p className="flex items-center justify-between gap-1 text-xs text-muted-foreground">
              {member} {kind === "owner" ? "accepted" : "dismissed"}, {ago(learned_at)}
              {!snapshot.replay && (
                <Button
                  variant="ghost"
                  aria-label={`Forget: ${summary}`}
                  aria-disabled={busy}
                  className="h-6 shrink-0 px-1.5 underline"
                  onClick={() => run(() => request(session, "DELETE", `lessons/${id}`))}
                >
                  {count > 1 ? `Forget all ${count}` : "Forget"}
                </Button>
              )}
            </p>
          </li>
        ))}
      </ul>
      <Problem>{error}</Problem>
    </Panel>
  );
}
