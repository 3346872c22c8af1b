import { useEffect, useState } from "react";
import { Away, isReady, RETRY_MS } from "@/lib/gateway";

/** The sentence for a failure. One that blames the server's absence gives way once the server is back. */
export function useProblem(failure: Error | null): string | null {
  const [outlived, setOutlived] = useState<Error | null>(null);
  useEffect(() => {
    if (!(failure instanceof Away)) return;
    let left = false;
    const look = async () => {
      if (left) return;
      if (await isReady()) setOutlived(failure);
      else setTimeout(look, RETRY_MS);
    };
    setTimeout(look, RETRY_MS);
    return () => {
      left = true;
    };
  }, [failure]);
  // Saying nothing would read as if it had gone through.
  return failure && (failure === outlived ? "The server is back. Try that again." : failure.message);
}
