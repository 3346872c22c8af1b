/**
 * Each card on the page has a slot, and keeps it whatever the server sends later. A new card goes after the others. One
 * that is answered or closed leaves a receipt in its slot, which is cleared away only once no hand is near.
 */

import { interrupts, type OpenCard, type Snapshot } from "@/lib/contract";

export interface Slot {
  key: string;
  /** As it was last seen, if it has closed. */
  card: OpenCard;
  /** I can answer it. */
  isMine: boolean;
  state: "waiting" | "answered" | "closed";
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

/** My open cards, those that interrupted me first, and then the cards that wait for anyone. */
export function offered(snapshot: Snapshot): Slot[] {
  const { cards, member, replay } = snapshot;
  const own = cards.filter((card) => card.intervention.engineers.includes(member) && !replay);
  const toMe = ({ intervention }: OpenCard) => Number(interrupts(intervention, member));
  return cards
    .filter((card) => own.includes(card) || (card.answers.length === 0 && !own.some((one) => repeats(card, one))))
    .sort((a, b) => toMe(b) - toMe(a))
    .map((card) => ({
      // Another file leads the card when its first one is settled, and it is still the same card.
      key: card.intervention.part_of[member] ?? card.intervention.id,
      card,
      isMine: own.includes(card),
      state: card.answers.some((given) => given.member === member) ? "answered" : "waiting",
    }));
}

export type Opened = Record<"waiting" | "answered", boolean>;

/** The slots that were `placed`, up to date, and then the new ones. A waiting card is shown, and mine if I have one. */
export function filled(placed: Slot[], offers: Slot[], opened: Opened): Slot[] {
  const current = new Map(offers.map((offer) => [offer.key, offer]));
  const slots = placed.map((slot): Slot => current.get(slot.key) ?? { ...slot, state: "closed" });
  for (const offer of offers) {
    const isNext = !slots.some(({ state, isMine }) => state === "waiting" && (isMine || !offer.isMine));
    const isWanted = offer.state === "answered" ? opened.answered : opened.waiting || isNext;
    if (isWanted && !slots.some(({ key }) => key === offer.key)) slots.push(offer);
  }
  return slots;
}
