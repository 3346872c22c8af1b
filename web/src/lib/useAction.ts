import { useState } from "react";

/** Runs one request at a time for a control, and keeps the sentence that it failed with. */
export function useAction(): { busy: boolean; error: string | null; run: (job: () => Promise<unknown>) => void } {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const run = (job: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    setError(null);
    // The control often goes away with its card or lesson, and would take the keyboard's place in the page with it.
    const place = document.activeElement?.closest<HTMLElement>("[data-keeps-focus]");
    job()
      .then(() => place?.focus({ preventScroll: true }))
      .catch((failure: Error) => setError(failure.message))
      .finally(() => setBusy(false));
  };
  return { busy, error, run };
}
