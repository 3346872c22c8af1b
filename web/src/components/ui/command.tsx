/** Lines to type in a terminal. One click selects them. */
export function Command({ children }: { children: string }) {
  return (
    <pre className="my-2 rounded-md bg-muted p-3 text-left text-xs whitespace-pre-wrap select-all">{children}</pre>
  );
}
