/** The two ways that a line is heard. The gateway's record of what has been spoken serves both, so each is said once. */

import { request, type Session } from "@/lib/gateway";
import { join, pause } from "@/lib/room";

const RETRY_MS = 3000;
/** Some browsers never report the end of a line. */
const LONGEST_LINE_MS = 60_000;

/** Plays the bridge's voice until `left`, in one tab of this browser at a time. */
export function listen(session: Session, left: AbortSignal, onReachable: (reachable: boolean) => void): void {
  alone(`podmate.listen.${session.pod}`, left, async () => {
    while (!left.aborted) {
      const visit = new AbortController();
      const audio = new Audio();
      try {
        const room = await join(session, "token", AbortSignal.any([left, visit.signal]), (joining) =>
          joining.on("trackSubscribed", (track) => track.attach(audio)),
        );
        onReachable(true);
        const reason = await new Promise((ended) => room.once("disconnected", ended));
        // Where there are no locks, the newest tab has thrown this one out. Going back in would throw that one out.
        if (reason === (await import("livekit-client")).DisconnectReason.DUPLICATE_IDENTITY) return;
      } catch {
        if (!left.aborted) onReachable(false);
      } finally {
        visit.abort();
      }
      if (!left.aborted) await pause(RETRY_MS);
    }
  });
}

let speaking: Promise<unknown> = Promise.resolve();

/** Speaks whatever is due, after the line that any tab is speaking. */
export function speakDue(session: Session, left: AbortSignal): void {
  if (!("speechSynthesis" in window)) return;
  speaking = speaking.then(() =>
    alone("podmate.speak", left, async () => {
      if (left.aborted) return;
      const { text } = await (await request(session, "POST", "room/line")).json();
      if (text) await Promise.race([say(text), pause(LONGEST_LINE_MS)]);
    }),
  );
}

export function hush(): void {
  if ("speechSynthesis" in window) speechSynthesis.cancel();
}

function say(text: string): Promise<unknown> {
  // Some voices take angle brackets as markup.
  const line = new SpeechSynthesisUtterance(text.replace(/[<>[\]]/g, " "));
  line.lang = "en";
  return new Promise((over) => {
    line.onend = line.onerror = over;
    speechSynthesis.speak(line);
  });
}

/** A page served over plain HTTP has no locks. A failure costs only the sound: the card is on the page. */
function alone(name: string, signal: AbortSignal, job: () => Promise<void>): Promise<unknown> {
  return (navigator.locks ? navigator.locks.request(name, { signal }, job) : job()).catch(() => {});
}
