import { useEffect, useRef, useState } from "react";
import type { Session } from "@/lib/gateway";
import { join } from "@/lib/room";
import { useProblem } from "@/lib/useProblem";

export interface Share {
  /** `connecting` and `on` last exactly as long as the browser is capturing. */
  phase: "off" | "connecting" | "on";
  what: string;
  /** Why the last share did not start, or ended by itself. */
  problem: string | null;
  start: () => void;
  stop: () => void;
}

const SURFACES: Record<string, string> = { monitor: "your whole screen", window: "a window", browser: "a browser tab" };
const OFF = { phase: "off", what: "", failure: null } as const;
// Podmate reads one frame a second, and needs its text sharp.
const PICTURE = { frameRate: 2, width: { max: 2560 }, height: { max: 1600 } };
// The picker would open on its tabs, whose pictures have no address bar to read.
const CAPTURE = { video: { ...PICTURE, displaySurface: "monitor" }, audio: false };
const ENCODING = { maxBitrate: 2_500_000, maxFramerate: 2 };

export function useShare(session: Session): Share {
  const [state, setState] = useState<Pick<Share, "phase" | "what"> & { failure: Error | null }>(OFF);
  const problem = useProblem(state.failure);
  const current = useRef<AbortController | null>(null);
  useEffect(() => () => current.current?.abort(), []);

  const start = async () => {
    current.current?.abort();
    const ended = new AbortController();
    current.current = ended;
    const end = (failure: Error | null) => {
      if (ended.signal.aborted) return;
      ended.abort();
      setState({ ...OFF, failure });
    };
    setState(OFF);
    try {
      // Before anything is awaited: browsers open their picker only straight after a click.
      const track = await capture();
      if (ended.signal.aborted) return track.stop();
      ended.signal.addEventListener("abort", () => track.stop());
      track.addEventListener("ended", () => end(null));
      const what = SURFACES[track.getSettings().displaySurface ?? ""] ?? "your screen";
      setState({ phase: "connecting", what, failure: null });
      await publish(session, track, ended.signal, (why) => end(new Error(why)));
      if (!ended.signal.aborted) setState({ phase: "on", what, failure: null });
    } catch (failure) {
      end(failure as Error);
    }
  };
  const stop = () => {
    current.current?.abort();
    setState(OFF);
  };
  return { phase: state.phase, what: state.what, problem, start, stop };
}

async function capture(): Promise<MediaStreamTrack> {
  const stream = await navigator.mediaDevices.getDisplayMedia(CAPTURE).catch((failure: Error) => {
    throw new Error(
      failure.name === "NotAllowedError"
        ? "Nothing is shared: the choice was cancelled, or your system does not let this browser record the screen."
        : `Nothing is shared: the browser could not capture that (${failure.name}). Try another screen or window.`,
    );
  });
  const [track] = stream.getVideoTracks();
  if (!track) throw new Error("Nothing is shared: the browser gave no picture.");
  track.contentHint = "text";
  return track;
}

async function publish(session: Session, track: MediaStreamTrack, ended: AbortSignal, end: (why: string) => void) {
  const room = await join(session, "screen_token", ended, () => {});
  const { DisconnectReason, Track } = await import("livekit-client");
  room.on("disconnected", (reason) =>
    end(
      reason === DisconnectReason.DUPLICATE_IDENTITY
        ? "Sharing stopped here, because another tab began to share."
        : "Sharing stopped, because the connection to LiveKit was lost.",
    ),
  );
  const options = { source: Track.Source.ScreenShare, simulcast: false, screenShareEncoding: ENCODING };
  await room.localParticipant
    .publishTrack(track, { ...options, degradationPreference: "maintain-resolution" })
    .catch(() => {
      throw new Error("Nothing is shared: LiveKit did not take the picture. Check that its media ports are open.");
    });
}
