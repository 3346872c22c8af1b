import { useEffect, useRef, useState } from "react";
import type { Choice } from "@/components/cards/AnswerForm";
import { CardSlot } from "@/components/cards/CardSlot";
import { filled, type Opened, offered, type Slot } from "@/components/cards/slots";
import { useHand } from "@/components/cards/useHand";
import { Badge } from "@/components/ui/badge";
import { MoreButton, Unsent } from "@/components/ui/more";
import type { Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";

const RECEIPT_MS = 4000;

const keysOf = (slots: Slot[]) => slots.map(({ key }) => key).join();

/** Only my own cards wait for me. A replay is no one's. */
function showMore(more: Slot[], isReplay: boolean): string {
  const theirs = isReplay ? 0 : more.filter(({ isMine }) => !isMine).length;
  if (theirs === more.length) return `Show ${theirs} more for teammates`;
  return `Show ${more.length - theirs} more waiting${theirs > 0 ? `, and ${theirs} for teammates` : ""}`;
}

export function Cards({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const list = useRef<HTMLElement>(null);
  const { held, handlers } = useHand(list);
  const [opened, setOpened] = useState<Opened>({ waiting: false, answered: false });
  const [placed, setPlaced] = useState<Slot[]>([]);
  const [changing, setChanging] = useState<string | null>(null);
  const [choices, setChoices] = useState<Record<string, Choice>>({});

  const offers = offered(snapshot);
  // A replay goes back and forth and takes no answers, so it shows each step as it was.
  const slots = filled(snapshot.replay ? [] : placed, offers, opened);
  if (slots.some(({ card }, index) => card !== placed[index]?.card)) setPlaced(slots);

  // Clearing a slot moves those below it, so only the ones below the hand are cleared.
  const below = slots.slice(slots.findLastIndex(({ key }) => held.includes(key)) + 1);
  const spent = keysOf(
    below.filter(
      ({ key, state }) => state === "closed" || (state === "answered" && !opened.answered && key !== changing),
    ),
  );
  useEffect(() => {
    if (!spent) return;
    const clear = () => setPlaced((all) => all.filter(({ key }) => !spent.split(",").includes(key)));
    const timer = setTimeout(clear, RECEIPT_MS);
    return () => clearTimeout(timer);
  }, [spent]);

  const waiting = slots.filter(({ state }) => state === "waiting");
  const toggle = (which: keyof Opened) => {
    setOpened({ ...opened, [which]: !opened[which] });
    if (opened[which]) setPlaced(slots.filter((slot) => slot.state !== which || slot === waiting[0]));
  };
  const hidden = (which: keyof Opened) => offers.filter((offer) => offer.state === which && !slots.includes(offer));
  const [more, answered] = [hidden("waiting"), hidden("answered")];
  const critical = more.filter(({ card }) => card.intervention.severity === "critical").length;
  const canFold = {
    waiting: opened.waiting && waiting.length > 1,
    answered: opened.answered && slots.some(({ state }) => state === "answered"),
  };

  return (
    <section
      ref={list}
      aria-label="Interventions"
      data-keeps-focus
      tabIndex={-1}
      aria-live="polite"
      className="grid grid-cols-1 gap-2 outline-none empty:absolute"
      {...handlers}
    >
      {slots.map((slot, place) => {
        // A card that gets worse is replaced by another for the same episode, which takes over a half-made choice.
        const { episode } = slot.card.intervention;
        return (
          <CardSlot
            key={slot.key}
            {...{ slot, place, snapshot, session }}
            choice={choices[slot.key] ?? choices[episode] ?? {}}
            onChoice={(choice) => setChoices((all) => ({ ...all, [slot.key]: choice, [episode]: choice }))}
            changing={changing === slot.key}
            onChanging={(now) => setChanging((other) => (now ? slot.key : other === slot.key ? null : other))}
          />
        );
      })}
      {(more.length + answered.length > 0 || canFold.waiting || canFold.answered) && (
        <div className="flex flex-wrap items-center gap-x-4 gap-y-1 px-1">
          {(more.length > 0 || canFold.waiting) && (
            <MoreButton open={opened.waiting} onClick={() => toggle("waiting")}>
              {opened.waiting ? "Show only the first card" : showMore(more, snapshot.replay)}
            </MoreButton>
          )}
          {critical > 0 && <Badge tone="red">{critical} critical</Badge>}
          {(answered.length > 0 || canFold.answered) && (
            <MoreButton open={opened.answered} onClick={() => toggle("answered")}>
              {opened.answered ? "Hide the answered cards" : `Show ${answered.length} answered`}
            </MoreButton>
          )}
        </div>
      )}
      {(opened.waiting || more.length === 0) && <Unsent count={snapshot.left_out.cards} command="podmate status" />}
    </section>
  );
}
