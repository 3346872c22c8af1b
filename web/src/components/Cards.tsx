import { useState } from "react";
import { InterventionCard } from "@/components/InterventionCard";
import { Button } from "@/components/ui/button";
import { interrupts, type OpenCard, type Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";

interface Props {
  snapshot: Snapshot;
  session: Session;
}

/** A third member in a file has a card of their own, which tells of the first two as well. */
function repeats(theirs: OpenCard, mine: OpenCard): boolean {
  const [a, b] = [theirs.intervention, mine.intervention];
  const paths = [b, ...mine.parts].map(({ path }) => path);
  return (
    a.kind === "file" &&
    b.kind === "file" &&
    a.repo_id === b.repo_id &&
    a.engineers.every((name) => [b, ...mine.parts].some(({ engineers }) => engineers.includes(name))) &&
    theirs.parts.length === theirs.part_count &&
    [a, ...theirs.parts].every(({ path }) => paths.includes(path))
  );
}

/** The open cards that wait for me, then those that wait for anyone. The first is always shown. */
export function Cards({ snapshot, session }: Props) {
  const [expanded, setExpanded] = useState(false);
  const own = snapshot.cards.filter(
    (card) => card.intervention.engineers.includes(snapshot.member) && !snapshot.replay,
  );
  const waiting = snapshot.cards.filter((card) =>
    own.includes(card)
      ? !card.answers.some((given) => given.member === snapshot.member)
      : card.answers.length === 0 && !own.some((one) => repeats(card, one)),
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
