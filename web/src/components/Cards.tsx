import { useState } from "react";
import { InterventionCard } from "@/components/InterventionCard";
import { Button } from "@/components/ui/button";
import { interrupts, type OpenCard, type Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";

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
