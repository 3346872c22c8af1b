import { useLayoutEffect, useRef } from "react";
import { AnswerForm, type Choice } from "@/components/cards/AnswerForm";
import { InterventionCard } from "@/components/cards/InterventionCard";
import type { Slot } from "@/components/cards/slots";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";
import { useArrived } from "@/lib/useArrived";

interface Props {
  slot: Slot;
  /** Its index among the slots. */
  place: number;
  snapshot: Snapshot;
  session: Session;
  choice: Choice;
  onChoice: (choice: Choice) => void;
  changing: boolean;
  onChanging: (changing: boolean) => void;
}

/** A card, or the receipt that it leaves. That is as tall as the card was, so nothing slides under the pointer. */
export function CardSlot({ slot, place, snapshot, session, choice, onChoice, changing, onChanging }: Props) {
  const { key, card, state } = slot;
  const box = useRef<HTMLDivElement>(null);
  const isReceipt = state === "closed" || (state === "answered" && !changing);
  const last = useRef({ isReceipt, height: 0, hadFocus: false });
  // Read before the card leaves the page, since it takes its size and the focus with it.
  if (box.current && last.current.isReceipt !== isReceipt) {
    const height = isReceipt ? box.current.getBoundingClientRect().height : 0;
    last.current = { isReceipt, height, hadFocus: box.current.contains(document.activeElement) };
  }
  useLayoutEffect(() => {
    if (last.current.isReceipt === isReceipt && last.current.hadFocus) box.current?.focus({ preventScroll: true });
  }, [isReceipt]);

  const finish = () => onChanging(false);
  const reopen = () => {
    onChoice({});
    onChanging(true);
  };
  return (
    <div
      ref={box}
      data-slot={key}
      tabIndex={-1}
      className="grid outline-none"
      style={{ minHeight: last.current.height }}
    >
      {isReceipt ? (
        <Receipt {...{ slot, place, snapshot }} onChange={reopen} />
      ) : (
        <InterventionCard card={card} isMine={slot.isMine}>
          {slot.isMine && (
            <AnswerForm
              {...{ card, place, session, choice, onChoice }}
              members={snapshot.members}
              onAnswered={finish}
              onCancel={state === "answered" ? finish : undefined}
            />
          )}
        </InterventionCard>
      )}
    </div>
  );
}

function Receipt({
  slot,
  place,
  snapshot,
  onChange,
}: Pick<Props, "slot" | "place" | "snapshot"> & { onChange: () => void }) {
  const arrived = useArrived(place);
  const { intervention, answers } = slot.card;
  const given = answers.find(({ member }) => member === snapshot.member);
  const over = slot.isMine ? "This card has closed." : "This card no longer waits for an answer.";
  return (
    <Card data-receipt className="flex flex-wrap content-start items-start gap-x-6 gap-y-2 bg-muted py-3 shadow-none">
      <div className="min-w-0 flex-[1_1_20rem]">
        <p className="font-semibold">{slot.state === "closed" ? over : `You ${given?.answer} this card.`}</p>
        <p className="mt-1 text-muted-foreground">{intervention.message}</p>
      </div>
      {slot.state === "answered" && (
        <Button variant="outline" aria-disabled={!arrived} onClick={() => arrived && onChange()}>
          Change answer
        </Button>
      )}
    </Card>
  );
}
