/** A list in local storage that React can follow, whichever tab changes it. */
export function stored<T>(key: string) {
  const changed = `changed ${key}`;
  let last: { text: string | null; items: T[] } = { text: null, items: [] };

  const read = (): T[] => {
    try {
      const text = localStorage.getItem(key);
      if (text !== last.text) {
        const parsed: unknown = JSON.parse(text ?? "[]");
        last = { text, items: Array.isArray(parsed) ? parsed : [] };
      }
    } catch {
      // Storage is switched off or damaged, and the next write says so or mends it.
    }
    return last.items;
  };
  const write = (items: T[]) => {
    localStorage.setItem(key, JSON.stringify(items));
    dispatchEvent(new Event(changed));
  };
  return {
    read,
    write,
    add: (item: T) => write([...read(), item]),
    remove: (which: (item: T) => boolean) => write(read().filter((item) => !which(item))),
    subscribe: (onChange: () => void) => {
      const left = new AbortController();
      for (const name of ["storage", changed]) addEventListener(name, onChange, { signal: left.signal });
      return () => left.abort();
    },
  };
}
