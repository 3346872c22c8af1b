import { useEffect, useState } from "react";
import { interrupts, type RoomStatus, type Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";
import { hush, listen, speakDue } from "@/lib/voice";

const MUTED = "podmate.muted";

/** Sound is on unless muted, but browsers keep a page silent until it has been clicked or typed in. */
export function useSound(session: Session, snapshot: Snapshot, room: RoomStatus | null) {
  const [muted, setMuted] = useState(isMuted);
  const [allowed, setAllowed] = useState(isAllowed);
  const [reachable, setReachable] = useState(true);
  const on = allowed && !muted;

  useEffect(() => {
    const left = new AbortController();
    for (const event of ["click", "keyup"]) addEventListener(event, () => setAllowed(isAllowed()), left);
    addEventListener("storage", () => setMuted(isMuted()), left);
    return () => left.abort();
  }, []);

  const bridgeSpeaks = room?.voice === true;
  useEffect(() => {
    if (!on || !bridgeSpeaks) return;
    const left = new AbortController();
    listen(session, left.signal, setReachable);
    return () => left.abort();
  }, [session, on, bridgeSpeaks]);

  const pageSpeaks = on && room !== null && !(bridgeSpeaks && reachable);
  const voiced = snapshot.cards
    .filter(({ intervention }) => intervention.voice && interrupts(intervention, snapshot.member))
    .map(({ intervention }) => intervention.id)
    .join();
  useEffect(() => {
    if (!pageSpeaks || !voiced) return;
    const left = new AbortController();
    speakDue(session, left.signal);
    return () => left.abort();
  }, [session, pageSpeaks, voiced]);

  useEffect(() => (on ? hush : undefined), [on]);

  const toggle = () => {
    localStorage.setItem(MUTED, String(!muted));
    setMuted(!muted);
    setAllowed(true);
  };
  return { muted, allowed, toggle };
}

const isMuted = () => localStorage.getItem(MUTED) === "true";
const isAllowed = () => navigator.userActivation?.hasBeenActive ?? true;
