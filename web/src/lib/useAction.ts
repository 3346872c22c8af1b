import { useState } from "react";
import { useProblem } from "@/lib/useProblem";

/** Runs one request at a time for a control, and keeps the sentence that it failed with. */
export function useAction(): { busy: boolean; error: string | null; run: (job: () => Promise<unknown>) => void } {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Error | null>(null);
  const error = useProblem(failure);
  const run = (job: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    setFailure(null);
    // The control often goes away with its card or lesson, and would take the keyboard's place in the page with it.
    const place = document.activeElement?.closest<HTMLElement>("[data-keeps-focus]");
    job()
      .then(() => place?.focus({ preventScroll: true }))
      .catch(setFailure)
      .finally(() => setBusy(false));
  };
  return { busy, error, run };
}
