import { Card } from "@/components/ui/card";
import { clock } from "@/lib/time";

/** A pause is also kept on the laptop that asked for it, so it is ended from there. */
export function Paused({ until }: { until: string | null }) {
  return (
    <Card aria-label="Paused" className="flex flex-wrap items-baseline gap-x-3 gap-y-1 py-3">
      <h2 className="font-semibold">You have paused sharing{until && ` until ${clock(until)}`}</h2>
      <p className="text-muted-foreground">
        Podmate cannot warn you of conflicts meanwhile. Run <code>podmate resume</code> in a checkout to share again.
      </p>
    </Card>
  );
}
