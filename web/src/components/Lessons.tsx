import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Panel } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import { Shortened, Unsent } from "@/components/ui/more";
import { ToggleGroup } from "@/components/ui/toggle-group";
import type { Snapshot, Taught } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";
import { ago } from "@/lib/time";
import { useAction } from "@/lib/useAction";
import { useArrived } from "@/lib/useArrived";

const MOST_LESSONS = 4;
const ORDERS = { newest: "Newest first", path: "By file" };
const COMPARE: Record<keyof typeof ORDERS, (a: Taught, b: Taught) => number> = {
  newest: (a, b) => Date.parse(b.lesson.learned_at) - Date.parse(a.lesson.learned_at),
  path: (a, b) => a.lesson.subject.path.localeCompare(b.lesson.subject.path, "en", { numeric: true }),
};

export function Lessons({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const { busy, error, run } = useAction();
  const [order, setOrder] = useState<keyof typeof ORDERS>("newest");
  const { taught, replay, left_out } = snapshot;
  const items = taught.toSorted(COMPARE[order]).map((one, place) => {
    const forget = () => run(() => request(session, "DELETE", `lessons/${one.lesson.id}`));
    return <Row key={one.lesson.id} {...one} place={place} busy={busy} onForget={replay ? null : forget} />;
  });
  return (
    <Panel title="Lessons" data-keeps-focus tabIndex={-1} className="outline-none">
      {taught.length === 0 && (
        <p className="text-muted-foreground">
          None yet. Podmate observes unmerged work, predicts where it will collide, and tells the people involved once.
          Accepting a card teaches it who owns the file, and dismissing keeps it quiet.
        </p>
      )}
      {taught.length > 1 && (
        <div className="mb-3">
          <ToggleGroup label="Order of lessons" options={ORDERS} value={order} onChange={setOrder} />
        </div>
      )}
      <Shortened items={items} most={MOST_LESSONS} className="space-y-3">
        <Unsent count={left_out.lessons} what="older" command="podmate lessons" />
      </Shortened>
      <Problem>{error}</Problem>
    </Panel>
  );
}

type Props = Taught & { place: number; busy: boolean; onForget: (() => void) | null };

function Row({ lesson: { kind, member, learned_at, by_git }, count, summary, place, busy, onForget }: Props) {
  const arrived = useArrived(place);
  return (
    <li className="fade border-l-2 border-intervention pl-2.5">
      <p>{summary}</p>
      <p className="flex flex-wrap items-center justify-between gap-1 text-xs text-muted-foreground">
        {by_git ? "From a real conflict" : `${member} ${kind === "owner" ? "accepted" : "dismissed"}`},{" "}
        {ago(learned_at)}
        {onForget && (
          <Button
            variant="ghost"
            aria-label={`Forget: ${summary}`}
            aria-disabled={busy || !arrived}
            className="min-h-6 px-1.5 py-0 underline"
            onClick={() => arrived && onForget()}
          >
            {count > 1 ? `Forget all ${count}` : "Forget"}
          </Button>
        )}
      </p>
    </li>
  );
}
