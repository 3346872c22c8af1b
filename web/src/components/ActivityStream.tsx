import { Badge, type Tone } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import { Unsent } from "@/components/ui/more";
import type { Activity } from "@/lib/contract";
import { clock } from "@/lib/time";

const TONES: Record<string, Tone> = {
  overlap: "blue",
  collision: "red",
  warned: "amber",
  accepted: "green",
  learned: "violet",
  quiet: "violet",
  plan: "blue",
  resolved: "green",
  missed: "red",
};

interface Props {
  rows: Activity[];
  /** How many more the server has. */
  unsent: number;
  onSelect: (id: string) => void;
}

export function ActivityStream({ rows, unsent, onSelect }: Props) {
  return (
    <Panel title="Activity">
      {rows.length === 0 && <p className="text-muted-foreground">Nothing has happened yet.</p>}
      <ol className="-mx-1.5">
        {rows.map(({ id, at, badge, kind, label, detail, nodeId }) => (
          <li key={id} data-activity={kind} className="fade">
            <button
              type="button"
              disabled={!nodeId}
              onClick={() => nodeId && onSelect(nodeId)}
              className="flex w-full flex-wrap items-baseline gap-x-2 rounded px-1.5 py-0.5 text-left narrow:py-1 enabled:cursor-pointer enabled:hover:bg-muted"
            >
              <time dateTime={at} className="w-[3.5rem] shrink-0 text-xs text-muted-foreground tabular-nums">
                {clock(at)}
              </time>
              <Badge tone={TONES[badge]} className="w-[4.5rem] justify-center">
                {badge}
              </Badge>
              <span className="min-w-0 flex-[1_1_9rem] text-muted-foreground">
                <span className="text-foreground">{label}</span>{" "}
                <span className="ml-1 text-xs narrow:hidden">{detail}</span>
              </span>
            </button>
          </li>
        ))}
      </ol>
      <Unsent count={unsent} command="podmate export" />
    </Panel>
  );
}
