/** The pod's LiveKit rooms. The client library is larger than the rest of the page, so it loads only when needed. */

import type { Room } from "livekit-client";
import { useEffect, useState } from "react";
import type { RoomStatus, RoomTokens } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";

const POLL_MS = 3000;
const RESUMES = 3;

/** Null until the gateway has answered. `online` asks again, since a restarted gateway may have other settings. */
export function useRoomStatus(session: Session, online: boolean): RoomStatus | null {
  const [status, setStatus] = useState<RoomStatus | null>(null);
  useEffect(() => {
    if (!online) return;
    const left = new AbortController();
    (async () => {
      while (!left.signal.aborted) {
        const next: RoomStatus | null = await request(session, "GET", "room", undefined, left.signal)
          .then((response) => response.json())
          .catch(() => null);
        if (next) setStatus((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
        if (next && !next.room) return;
        await pause(POLL_MS);
      }
    })();
    return () => left.abort();
  }, [session, online]);
  return status;
}

/** Stays in the room until `left`. Rejects with a sentence that can be shown as it is. */
export async function join(
  session: Session,
  which: "token" | "screen_token",
  left: AbortSignal,
  prepare: (room: Room) => void,
): Promise<Room> {
  const [livekit, response] = await Promise.all([
    import("livekit-client").catch(() => {
      throw new Error("Part of this page did not load. Reload it, and try again.");
    }),
    request(session, "POST", "room/token", undefined, left),
  ]);
  const tokens: RoomTokens = await response.json();
  left.throwIfAborted();
  livekit.setLogLevel("error");
  // A hiccup is ridden out. The library's own patience would leave the page claiming to share for most of a minute.
  const reconnectPolicy = {
    nextRetryDelayInMs: ({ retryCount }: { retryCount: number }) => (retryCount < RESUMES ? 1000 : null),
  };
  const room = new livekit.Room({ reconnectPolicy });
  left.addEventListener("abort", () => room.disconnect());
  prepare(room);
  await room.connect(tokens.url, tokens[which]).catch(() => {
    throw new Error(
      `Cannot join LiveKit at ${tokens.url}. Check that it is running, and that this device can reach it.`,
    );
  });
  return room;
}

export const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));
