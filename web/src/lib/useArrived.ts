import { useEffect, useState } from "react";

/** Longer than a double click, and than it takes to notice that a button is not the one that was aimed at. */
const ARRIVAL_MS = 700;

/** False for a moment after a control appears or gets another `place`, when a click on it was meant for something else. */
export function useArrived(place: number): boolean {
  const [reached, setReached] = useState<number | null>(null);
  useEffect(() => {
    setReached(null);
    const timer = setTimeout(() => setReached(place), ARRIVAL_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return reached === place;
}
