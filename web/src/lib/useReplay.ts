import { useEffect, useEffectEvent, useState } from "react";
import type { Snapshot, Timeline } from "@/lib/contract";
import { read, type Session } from "@/lib/gateway";
import { useLoaded } from "@/lib/useLoaded";

const POLL_MS = 1000;
const TICK_MS = 100;

/** One viewer's place in a replay. Until they take the controls, it follows `podmate replay`. */
export function useReplay(session: Session, live: Snapshot) {
  const { value: timeline, failure } = useTimeline(session);
  const { seconds, cut } = timeline ?? { seconds: [], cut: false };
  const last = Math.max(seconds.length - 1, 0);
  const [step, setStep] = useState<number | null>(null);
  const [paused, setPaused] = useState(false);
  const [speed, setSpeed] = useState(1);
  const past = useStep(session, step);
  const isOver = Boolean(timeline && timeline.state !== "playing" && (step === null || (step === last && !cut)));

  /** Returns the part of `owed` seconds that was too short for another step. */
  const advance = useEffectEvent((owed: number) => {
    if (step === null || past.failure) return 0;
    const until = (seconds[step] ?? 0) + owed;
    const next = seconds.findLastIndex((at) => at <= until);
    if (next > step) setStep(next);
    else if (step === last && cut) setStep(null);
    return next === last ? 0 : until - (seconds[next] ?? 0);
  });
  const isRunning = step !== null && !paused && !isOver;
  useEffect(() => {
    if (!isRunning) return;
    let owed = 0;
    const timer = setInterval(() => {
      owed = advance(owed + (speed * TICK_MS) / 1000);
    }, TICK_MS);
    return () => clearInterval(timer);
  }, [isRunning, speed]);

  const takeOver = () => {
    if (step !== null) return;
    past.hold(last, live);
    setStep(last);
  };
  return {
    timeline,
    failure: failure ?? past.failure,
    shown: (step !== null && past.snapshot) || live,
    step: step ?? last,
    isOver,
    paused,
    speed,
    toggle: () => {
      takeOver();
      if (isOver) setStep(0);
      setPaused(!isOver && !paused);
    },
    seek: (to: number) => {
      takeOver();
      setStep(to);
      setPaused(true);
    },
    setSpeed: (to: number) => {
      takeOver();
      setSpeed(to);
    },
  };
}

export type Replay = ReturnType<typeof useReplay>;

function useTimeline(session: Session) {
  const [asked, setAsked] = useState(0);
  const loaded = useLoaded(() => read<Timeline>(session, "replay"), String(asked));
  useEffect(() => {
    // One that looks stopped may only have been on a laptop that slept.
    if (!loaded.value || loaded.failure || loaded.value.state === "ended") return;
    const timer = setTimeout(() => setAsked((count) => count + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [loaded]);
  return loaded;
}

/** Asks for one step at a time, and so skips those that a drag or a high speed has left behind. */
function useStep(session: Session, wanted: number | null) {
  const [shown, setShown] = useState<{ step: number; snapshot: Snapshot } | null>(null);
  const [asking, setAsking] = useState<number | null>(null);
  if (asking === null && wanted !== null && wanted !== shown?.step) setAsking(wanted);
  const { failure } = useLoaded(async () => {
    if (asking === null) return;
    setShown({ step: asking, snapshot: await read<Snapshot>(session, `replay/${asking}`) });
    setAsking(null);
  }, `${asking} ${shown?.step}`);
  return {
    snapshot: shown?.snapshot,
    failure,
    hold: (step: number, snapshot: Snapshot) => setShown({ step, snapshot }),
  };
}
