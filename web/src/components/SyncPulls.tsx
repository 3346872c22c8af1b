import { useState } from "react";
import { Sentence } from "@/components/Sentence";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import type { SyncPull } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";
import { clock } from "@/lib/time";
import { useAction } from "@/lib/useAction";

const HIDDEN = "podmate.hidden-pulls";
const MOST_HIDDEN = 20;
const STATES = {
  waiting: ["amber", "waiting"],
  done: ["green", "sync PR"],
  failed: ["red", "no sync PR"],
} as const;

/** A hidden one comes back when there is something new to say of it. */
const keyOf = ({ intervention, at, state }: SyncPull) => `${intervention}/${at}/${state}`;

/** What came of "Open a sync PR". Its card has gone by then, so it has a place of its own. */
export function SyncPulls({ pulls, session }: { pulls: SyncPull[]; session: Session }) {
  const [hidden, setHidden] = useState(() => localStorage.getItem(HIDDEN)?.split(" ") ?? []);
  const hide = (pull: SyncPull) => {
    const all = [...hidden.slice(-MOST_HIDDEN), keyOf(pull)];
    localStorage.setItem(HIDDEN, all.join(" "));
    setHidden(all);
  };
  return (
    <section aria-label="Sync pull requests" aria-live="polite" className="grid grid-cols-1 gap-2 empty:absolute">
      {pulls
        .filter((pull) => !hidden.includes(keyOf(pull)))
        .map((pull) => (
          <Pull key={pull.intervention} pull={pull} session={session} onHide={() => hide(pull)} />
        ))}
    </section>
  );
}

function Pull({ pull, session, onHide }: { pull: SyncPull; session: Session; onHide: () => void }) {
  const { intervention, at, state, detail, engineers, url } = pull;
  const { busy, error, run } = useAction();
  const [tone, badge] = STATES[state];
  const again = { answer: "accepted", action: "open_sync_pr" };
  return (
    <Card className="fade flex flex-wrap items-center gap-x-4 gap-y-1 py-2">
      <p className="min-w-0 flex-[1_1_20rem]">
        <Badge tone={tone} className="mr-1.5">
          {badge}
        </Badge>
        <Sentence>{detail || "The sync pull request is in the queue."}</Sentence>{" "}
        {url && /^https?:\/\//.test(url) && (
          <a href={url} target="_blank" rel="noreferrer" className="font-medium underline">
            {url}
          </a>
        )}{" "}
        <span className="text-xs text-muted-foreground">
          For {engineers.join(" and ")}, asked at {clock(at)}.
        </span>
      </p>
      <div className="flex flex-wrap gap-2">
        {state === "failed" && (
          <Button
            variant="outline"
            aria-disabled={busy}
            onClick={() => run(() => request(session, "POST", `interventions/${intervention}/outcome`, again))}
          >
            {busy ? "Trying…" : "Try again"}
          </Button>
        )}
        <Button variant="ghost" onClick={onHide}>
          Hide
        </Button>
      </div>
      <Problem>{error}</Problem>
    </Card>
  );
}
