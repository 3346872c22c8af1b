import { createContext, useEffect, useRef, useState } from "react";
import type { Snapshot } from "@/lib/contract";
import { read, type Session } from "@/lib/gateway";
import { useProblem } from "@/lib/useProblem";

interface Lists {
  state: "short" | "loading" | "long";
  error: string | null;
  ask: () => void;
}

/** Null in a replay, whose steps have only the short lists. */
export const LongLists = createContext<Lists | null>(null);

/** The live snapshot, or once the user asks, one with long lists that is fetched again after each live one. */
export function useLongLists(session: Session, live: Snapshot): { snapshot: Snapshot; lists: Lists } {
  const [asked, setAsked] = useState(false);
  const [failure, setFailure] = useState<Error | null>(null);
  const error = useProblem(failure);
  const [fetched, setFetched] = useState<{ after: Snapshot; long: Snapshot } | null>(null);
  const busy = useRef(false);

  useEffect(() => {
    if (!asked || busy.current || fetched?.after === live) return;
    busy.current = true;
    read<Snapshot>(session, "snapshot")
      .finally(() => {
        busy.current = false;
      })
      .then((long) => setFetched({ after: live, long }))
      .catch((reason: Error) => {
        // Short lists that are live are better than long ones that have stopped.
        setAsked(false);
        setFetched(null);
        setFailure(reason);
      });
  }, [asked, fetched, live, session]);

  const ask = () => {
    setFailure(null);
    setAsked(true);
  };
  const state = fetched ? "long" : asked ? "loading" : "short";
  return { snapshot: fetched?.long ?? live, lists: { state, error, ask } };
}
