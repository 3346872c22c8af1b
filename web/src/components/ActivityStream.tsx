import { Badge, type Tone } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import type { Activity } from "@/lib/contract";
import { clock } from "@/lib/time";

const TONES: Record<string, Tone> = {
  overlap: "blue",
  collision: "red",
  warned: "amber",
  accepted: "green",
  learned: "violet",
  quiet: "violet",
};

interface Props {
  rows: Activity[];
  onSelect: (id: string) => void;
}

export function ActivityStream({ rows, onSelect }: Props) {
  return (
    <Panel title="Activity">
      {rows.length === 0 && <p className="text-muted-foreground">Nothing has happened yet.</p>}
      <ol className="-mx-1.5">
        {rows.map(({ id, at, badge, kind, label, detail, nodeId }) => (
          <li key={id} data-activity={kind} className="fade">
            <button
              type="button"
              title={detail}
              disabled={!nodeId}
              onClick={() => nodeId && onSelect(nodeId)}
              className="flex w-full items-baseline gap-2 rounded px-1.5 py-0.5 text-left enabled:cursor-pointer enabled:hover:bg-muted"
            >
              <time dateTime={at} className="w-14 shrink-0 text-xs text-muted-foreground tabular-nums">
                {clock(at)}
              </time>
              <Badge tone={TONES[badge]} className="w-18 justify-center">
                {badge}
              </Badge>
              <span className="min-w-0 text-muted-foreground md:truncate">
                <span className="text-foreground">{label}</span>
                <span className="ml-2 text-xs max-md:hidden">{detail}</span>
              </span>
            </button>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
