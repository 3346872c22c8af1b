import { Panel } from "@/components/ui/card";
import { cn } from "@/lib/cn";
import type { LoopStep } from "@/lib/contract";

const DOTS = {
  idle: "border-slate-300 bg-card",
  complete: "border-slate-400 bg-slate-400",
  active: "border-intervention bg-intervention",
};

export function LoopRail({ steps }: { steps: LoopStep[] }) {
  return (
    <Panel title="Learning loop" className="flex flex-1 flex-col">
      <ol className="grid flex-1 auto-rows-fr">
        {steps.map(({ id, label, value, detail, status }, index) => (
          <li
            key={id}
            aria-current={status === "active" ? "step" : undefined}
            className={cn(
              "relative flex items-center gap-3 rounded-lg px-2.5 py-2",
              status === "active" && "bg-violet-50",
            )}
          >
            {index > 0 && <span className="absolute top-0 left-3.75 h-1/2 w-0.5 bg-border" />}
            {index < steps.length - 1 && <span className="absolute top-1/2 left-3.75 h-1/2 w-0.5 bg-border" />}
            <span className={cn("relative size-3 shrink-0 rounded-full border-2", DOTS[status])}>
              {status === "active" && (
                <span className="ripple absolute -inset-2 rounded-full bg-intervention opacity-20" />
              )}
            </span>
            <div className="min-w-0 flex-1">
              <h3 className={cn("font-semibold", status === "active" && "text-intervention")}>{label}</h3>
              <p className="text-xs text-muted-foreground">{detail}</p>
            </div>
            <span className="shrink-0 text-lg font-semibold tabular-nums">{value}</span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
