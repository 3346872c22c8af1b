import { useState } from "react";
import { Badge, SEVERITY_TONES } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Problem, Select } from "@/components/ui/field";
import type { OpenCard, Snapshot } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";
import { useAction } from "@/lib/useAction";

const ACTIONS = {
  ping_teammate: "Talk it through",
  open_sync_pr: "Open a sync PR",
  hand_over: "Leave it to the owner",
};
const BORDERS = { info: "border-l-engineer", warn: "border-l-warns", critical: "border-l-collision" };
const KINDS: Record<string, string> = { screen: "open on a screen", research: "🤝 research", task: "task" };

interface Props {
  card: OpenCard;
  snapshot: Snapshot;
  session: Session;
}

function Parts({ parts, part_count }: OpenCard) {
  return (
    <details className="mt-1 text-muted-foreground">
      <summary className="cursor-pointer">{part_count} more on this card</summary>
      <ul className="mt-1 space-y-0.5 text-xs">
        {parts.map(({ id, path, severity, names, ways_out }) => (
          <li key={id}>
            <Badge tone={SEVERITY_TONES[severity]} className="py-0">
              {severity}
            </Badge>{" "}
            {path}: {names.join(" and ")}
            {ways_out.length > 0 && `. ${ways_out.join(" ")}`}
          </li>
        ))}
        {part_count > parts.length && <li>and {part_count - parts.length} more</li>}
      </ul>
    </details>
  );
}

export function InterventionCard({ card, snapshot, session }: Props) {
  const { intervention, answers } = card;
  const { busy, error, run } = useAction();
  const { id, kind, severity, engineers, sides, seen_before } = intervention;
  const [chosen, setChosen] = useState<{ owner?: string; action?: string }>({});
  const asks = kind === "file" && intervention.action !== "rebase_on_main";
  // These are both shown and sent. An empty one leaves each file of the card its own.
  const owner = chosen.owner ?? card.owner ?? "";
  const action = chosen.action ?? card.action ?? "";
  const choice = asks ? { owner: owner || null, action: action || null } : {};
  const answer = (body: object) =>
    run(() => request(session, "POST", `interventions/${id}/outcome`, { ...body, whole: card.part_count > 0 }));
  const branches =
    kind === "file" ? sides.flatMap(({ member, branch }) => (branch ? `${branch} (${member})` : [])) : [];
  return (
    <Card
      role="article"
      className={`fade flex flex-wrap items-end gap-x-6 gap-y-2 border-l-4 py-3 ${BORDERS[severity]}`}
    >
      <div className="min-w-0 flex-[1_1_24rem] self-center">
        <p className="font-semibold">
          <Badge tone={SEVERITY_TONES[severity]} className="mr-1.5">
            {severity}
          </Badge>
          {seen_before && (
            <Badge tone="violet" className="mr-1.5">
              seen before
            </Badge>
          )}
          {KINDS[kind] && (
            <Badge tone="blue" className="mr-1.5">
              {KINDS[kind]}
            </Badge>
          )}
          {/* The badge has the handshake already. */}
          {kind === "research" ? intervention.message.replace(/^🤝 /u, "") : intervention.message}
        </p>
        <p className="mt-1 text-muted-foreground">
          {intervention.why} {intervention.next_step}
          {answers.map((given) => ` ${given.member} ${given.answer} this.`)}
        </p>
        {branches.length > 0 && <p className="mt-1 text-xs text-muted-foreground">On {branches.join(" and ")}</p>}
        {card.part_count > 0 && <Parts {...card} />}
      </div>
      {engineers.includes(snapshot.member) && !snapshot.replay && (
        <div className="flex flex-wrap items-end gap-2">
          {asks && (
            <>
              <Select
                label="Owner"
                value={owner}
                onChange={(event) => setChosen({ ...chosen, owner: event.target.value || undefined })}
              >
                {card.owner === null && <option value="">Each file's own</option>}
                {snapshot.members.map((member) => (
                  <option key={member} value={member}>
                    {member}
                  </option>
                ))}
              </Select>
              <Select
                label="What works"
                value={action}
                onChange={(event) => setChosen({ ...chosen, action: event.target.value || undefined })}
              >
                {card.action === null && <option value="">Each file's own</option>}
                {Object.entries(ACTIONS).map(([value, text]) => (
                  <option key={value} value={value}>
                    {text}
                  </option>
                ))}
              </Select>
            </>
          )}
          <div className="flex gap-2">
            <Button aria-disabled={busy} onClick={() => answer({ answer: "accepted", ...choice })}>
              Accept
            </Button>
            <Button variant="outline" aria-disabled={busy} onClick={() => answer({ answer: "dismissed" })}>
              Dismiss
            </Button>
          </div>
        </div>
      )}
      <Problem>{error}</Problem>
    </Card>
  );
}
