import { createParser } from "eventsource-parser";
import { useEffect, useState } from "react";
import type { Snapshot } from "@/lib/contract";
import { isRevoked, parsed, request, type Session } from "@/lib/gateway";

export type Connection = "loading" | "live" | "offline" | "signed-out";

const RETRY_MS = 1500;
/** The server speaks every ten seconds. A connection that a sleeping laptop lost never says that it has ended. */
const SILENCE_MS = 25_000;

/** The pod's latest snapshot. It is kept while offline, and the stream resumes by itself. */
export function useLive(session: Session): { snapshot: Snapshot | null; connection: Connection } {
  const [snapshot, setSnapshot] = useState<Snapshot | null>(null);
  const [connection, setConnection] = useState<Connection>("loading");

  useEffect(() => {
    const left = new AbortController();
    const show = (next: Snapshot) => {
      setSnapshot(next);
      setConnection("live");
    };
    (async () => {
      while (!left.signal.aborted) {
        const error = await follow(session, left.signal, show).catch((failure: unknown) => failure);
        if (left.signal.aborted) return;
        if (isRevoked(error)) {
          setSnapshot(null);
          setConnection("signed-out");
          return;
        }
        setConnection("offline");
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    })();
    return () => left.abort();
  }, [session]);

  return { snapshot, connection };
}

/** EventSource cannot send a token, so the stream is read through fetch. */
async function follow(session: Session, left: AbortSignal, show: (snapshot: Snapshot) => void): Promise<void> {
  const silent = new AbortController();
  let timer = setTimeout(() => silent.abort(), SILENCE_MS);
  try {
    const response = await request(session, "GET", "live", undefined, AbortSignal.any([left, silent.signal]));
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    const parser = createParser({ onEvent: ({ event, data }) => event === "snapshot" && show(parsed<Snapshot>(data)) });
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => silent.abort(), SILENCE_MS);
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(timer);
  }
}
