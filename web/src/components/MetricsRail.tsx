import { Card } from "@/components/ui/card";
import { cn } from "@/lib/cn";
import type { Metric } from "@/lib/contract";

const ACCENTS: Record<string, string> = { learned_owners: "text-intervention", open_risk_paths: "text-collision" };

export function MetricsRail({ metrics }: { metrics: Metric[] }) {
  return (
    <Card
      aria-label="Metrics"
      className="grid grid-cols-[repeat(auto-fit,minmax(min(6.5rem,100%),1fr))] gap-x-3 gap-y-3"
    >
      {metrics.map(({ id, label, value, detail }) => (
        <div key={id} data-metric={id}>
          <p className={cn("text-2xl leading-[1.75rem] font-semibold tabular-nums", value !== "0" && ACCENTS[id])}>
            {value}
          </p>
          <h2 className="text-[0.8125rem] font-medium">{label}</h2>
          <p className="text-xs text-muted-foreground">{detail}</p>
        </div>
      ))}
    </Card>
  );
}
