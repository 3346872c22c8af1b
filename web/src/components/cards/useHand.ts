import { type FocusEvent, type PointerEvent, type RefObject, useEffect, useState } from "react";
import { roomForText } from "@/lib/useWide";

const slotOf = (target: EventTarget | null) => (target as Element | null)?.closest<HTMLElement>("[data-slot]") ?? null;

/** The slots that the pointer and the keyboard are in. The first of them is kept at its place on the screen. */
export function useHand(list: RefObject<HTMLElement | null>) {
  const [pointed, setPointed] = useState<HTMLElement | null>(null);
  const [focused, setFocused] = useState<HTMLElement | null>(null);
  const held = [pointed, focused].filter((slot): slot is HTMLElement => slot?.isConnected ?? false);
  const first = held[0];

  useEffect(() => {
    if (first && list.current) return pin(first, list.current);
    list.current?.style.removeProperty("padding-top");
  }, [first, list]);

  // A pointer in the gap between two slots has not left.
  const point = ({ target }: PointerEvent) => setPointed((last) => slotOf(target) ?? last);
  return {
    held: held.map((slot) => slot.dataset.slot),
    handlers: {
      onPointerOver: point,
      onPointerMove: point,
      onPointerLeave: () => setPointed(null),
      onFocus: ({ target }: FocusEvent) => setFocused(slotOf(target)),
      onBlur: () => setFocused(null),
    },
  };
}

/** Makes up for whatever grows or shrinks above the slot's buttons: by scrolling, or with a gap where that cannot. */
function pin(slot: HTMLElement, list: HTMLElement): () => void {
  const topOf = (part: Element) => part.getBoundingClientRect().top + scrollY;
  const measure = () => [...slot.querySelectorAll("[data-buttons]"), slot].map((part) => ({ part, top: topOf(part) }));
  let marks = measure();
  let room = roomForText();
  const changes = new MutationObserver(() => {
    const mark = marks.find(({ part }) => part.isConnected);
    const moved = mark ? topOf(mark.part) - mark.top : 0;
    if (Math.abs(moved) >= 0.5 && room === roomForText()) {
      const wanted = scrollY + moved - Number.parseFloat(getComputedStyle(list).paddingTop);
      list.style.paddingTop = `${Math.max(0, -wanted)}px`;
      scrollTo(scrollX, Math.max(0, wanted));
    }
    marks = measure();
  });
  changes.observe(document.body, { childList: true, characterData: true, subtree: true });
  // The user's own doing, such as turning the phone or opening a card's files, is not made up for.
  const resizes = new ResizeObserver(() => {
    marks = measure();
    // By then the panels have been arranged for the new width.
    requestAnimationFrame(() => {
      marks = measure();
      room = roomForText();
    });
  });
  resizes.observe(document.body);
  // The browser would make up for the same shift again.
  document.documentElement.style.overflowAnchor = "none";
  return () => {
    changes.disconnect();
    resizes.disconnect();
    document.documentElement.style.overflowAnchor = "";
  };
}
