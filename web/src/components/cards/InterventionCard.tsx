import type { ReactNode } from "react";
import { Badge, SEVERITY_TONES } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Unsent } from "@/components/ui/more";
import type { OpenCard } from "@/lib/contract";

const BORDERS = { info: "border-l-engineer", warn: "border-l-warns", critical: "border-l-collision" };
const KINDS: Record<string, string> = { screen: "open on a screen", research: "🤝 research", task: "task" };

/** `children` are its controls. Whatever can be opened or can grow goes after them, where it cannot push them away. */
export function InterventionCard({ card, isMine, children }: { card: OpenCard; isMine: boolean; children: ReactNode }) {
  return (
    <Card role="article" className={`fade border-l-4 py-3 ${BORDERS[card.intervention.severity]}`}>
      <div className="grid grid-cols-1 items-start gap-x-6 gap-y-2 wide:grid-cols-[minmax(0,1fr)_auto]">
        <Words {...card} isMine={isMine} />
        {children}
      </div>
      {card.part_count > 0 && <Parts {...card} />}
    </Card>
  );
}

function Words({ intervention, answers, isMine }: OpenCard & { isMine: boolean }) {
  const { kind, severity, sides, seen_before, message, alike } = intervention;
  const branches = ["file", "duplicate"].includes(kind)
    ? sides.flatMap(({ member, branch }) => (branch ? `${branch} (${member})` : []))
    : [];
  return (
    <div>
      <p className="font-semibold">
        <Badge tone={SEVERITY_TONES[severity]} className="mr-1.5">
          {severity}
        </Badge>
        {seen_before && (
          <Badge tone="violet" className="mr-1.5">
            seen before
          </Badge>
        )}
        {alike && (
          <Badge tone="blue" className="mr-1.5">
            same change
          </Badge>
        )}
        {KINDS[kind] && (
          <Badge tone="blue" className="mr-1.5">
            {KINDS[kind]}
          </Badge>
        )}
        {/* The badge has the handshake already. */}
        {kind === "research" ? message.replace(/^🤝 /u, "") : message}
      </p>
      <p className="mt-1 text-muted-foreground">
        {intervention.why} {intervention.next_step}
        {answers.map((given) => ` ${given.member} ${given.answer} this.`)}
      </p>
      <p className="mt-1 text-xs text-muted-foreground empty:hidden">
        {branches.length > 0 && `On ${branches.join(" and ")}. `}
        {isMine && !["screen", "research", "task"].includes(kind) && (
          <>
            To see the other change: <code className="select-all">podmate diff {intervention.id}</code>
          </>
        )}
      </p>
    </div>
  );
}

function Parts({ parts, part_count }: OpenCard) {
  return (
    <details className="mt-2 text-muted-foreground">
      <summary className="w-fit cursor-pointer">{part_count} more on this card</summary>
      <ul className="mt-1 gap-x-6 space-y-0.5 text-xs wide:columns-3">
        {parts.map(({ id, path, severity, names, ways_out }) => (
          <li key={id} className="break-inside-avoid">
            <Badge tone={SEVERITY_TONES[severity]} className="py-0">
              {severity}
            </Badge>{" "}
            {path}: {names.join(" and ")}
            {ways_out.length > 0 && `. ${ways_out.join(" ")}`}
          </li>
        ))}
      </ul>
      <Unsent count={part_count - parts.length} command="podmate status --json" />
    </details>
  );
}
