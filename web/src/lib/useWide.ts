import { useSyncExternalStore } from "react";

/** As the `wide` variant in styles.css. */
const WIDE_REMS = 64;

export const remInPixels = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize);

/** The page's width in rems. */
export const roomForText = () => document.body.clientWidth / remInPixels();

function onResize(changed: () => void): () => void {
  const observer = new ResizeObserver(changed);
  observer.observe(document.body);
  return () => observer.disconnect();
}

/** Whether three columns fit. A media query would miss text that is enlarged by a style sheet or an extension. */
export const useWide = () => useSyncExternalStore(onResize, () => roomForText() >= WIDE_REMS);
