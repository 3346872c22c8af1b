import { useEffect, useEffectEvent, useState } from "react";
import { isPassing, RETRY_MS } from "@/lib/gateway";

interface Loaded<T> {
  value?: T;
  failure?: Error;
}

/** Loads again whenever `key` changes, and keeps trying while the server is away. The last value stays meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, key: string): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  const latest = useEffectEvent(load);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `key` stands for whatever `load` reads
  useEffect(() => {
    let left = false;
    let timer: number | undefined;
    const attempt = () =>
      latest().then(
        (value) => left || setLoaded({ value }),
        (failure: Error) => {
          if (left) return;
          setLoaded(({ value }) => ({ value, failure }));
          if (isPassing(failure)) timer = setTimeout(attempt, RETRY_MS);
        },
      );
    attempt();
    return () => {
      left = true;
      clearTimeout(timer);
    };
  }, [key]);
  return loaded;
}
