import { useState } from "react";
import { Badge, SEVERITY_TONES } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Problem, Select } from "@/components/ui/field";
import { interrupts, type OpenCard, type Snapshot } from "@/lib/contract";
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
  snapshot: Snapshot;
  session: Session;
}

/** The open cards that wait for me, then those that wait for anyone. The first is always shown. */
export function Cards({ snapshot, session }: Props) {
  const [expanded, setExpanded] = useState(false);
  const waiting = snapshot.cards.filter(({ intervention, answers }) =>
    intervention.engineers.includes(snapshot.member) && !snapshot.replay
      ? !answers.some((given) => given.member === snapshot.member)
      : answers.length === 0,
  );
  const mine = ({ intervention }: OpenCard) => Number(interrupts(intervention, snapshot.member));
  waiting.sort((a, b) => mine(b) - mine(a));
  return (
    <section
      aria-label="Interventions"
      data-keeps-focus
      tabIndex={-1}
      aria-live="polite"
      className="grid gap-2 outline-none empty:absolute"
    >
      {waiting.slice(0, expanded ? undefined : 1).map((card) => (
        <InterventionCard key={card.intervention.id} card={card} snapshot={snapshot} session={session} />
      ))}
      {waiting.length > 1 && (
        <Button
          variant="ghost"
          className="h-6 justify-self-start"
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          {expanded ? "Show only the first card" : `Show ${waiting.length - 1} more waiting`}
        </Button>
      )}
    </section>
  );
}

function Parts({ parts, part_count }: OpenCard) {
  return (
    <details className="mt-1 text-muted-foreground">
      <summary className="cursor-pointer">{part_count} more on this card</summary>
      <ul className="mt-1 space-y-0.5 text-xs">
        {parts.map(({ id, path, severity, engineers }) => (
          <li key={id}>
            <Badge tone={SEVERITY_TONES[severity]} className="py-0">
              {severity}
            </Badge>{" "}
            {path}: {engineers.join(" and ")}
          </li>
        ))}
        {part_count > parts.length && <li>and {part_count - parts.length} more</li>}
      </ul>
    </details>
  );
}

function InterventionCard({ card, snapshot, session }: Props & { card: OpenCard }) {
  const { intervention, answers } = card;
  const { busy, error, run } = useAction();
  const { id, kind, severity, engineers, sides, seen_before } = intervention;
  // Left as they are, these are not sent, so a teammate's earlier choice stands.
  const [choice, setChoice] = useState<{ owner?: string; action?: string }>({});
  const answer = (body: object) =>
    run(() => request(session, "POST", `interventions/${id}/outcome`, { ...body, whole: card.part_count > 0 }));
  const branches =
    kind === "file" ? sides.flatMap(({ member, branch }) => (branch ? `${branch} (${member})` : [])) : [];
  const known = snapshot.lessons.find((lesson) => lesson.intervention === id && lesson.kind === "owner");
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
          {kind === "file" && intervention.action !== "rebase_on_main" && (
            <>
              <Select
                label="Owner"
                value={choice.owner ?? known?.owner ?? seen_before?.owner ?? engineers[0]}
                onChange={(event) => setChoice({ ...choice, owner: event.target.value })}
              >
                {snapshot.members.map((member) => (
                  <option key={member}>{member}</option>
                ))}
              </Select>
              <Select
                label="What works"
                value={choice.action ?? known?.action ?? intervention.action}
                onChange={(event) => setChoice({ ...choice, action: event.target.value })}
              >
                {Object.entries(ACTIONS).map(([action, text]) => (
                  <option key={action} value={action}>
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
