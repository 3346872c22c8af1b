/** A list that is cut says by how much, and opens. */

import { type ComponentProps, type ReactNode, use, useState } from "react";
import { Problem } from "@/components/ui/field";
import { cn } from "@/lib/cn";
import { LongLists } from "@/lib/useLongLists";

export function MoreButton({ open, className, ...props }: ComponentProps<"button"> & { open: boolean }) {
  const look = "min-h-6 cursor-pointer text-left text-muted-foreground underline hover:text-foreground";
  return <button type="button" aria-expanded={open} className={cn(look, className)} {...props} />;
}

interface Props {
  items: ReactNode[];
  most: number;
  className?: string;
  /** Follows the last item. */
  children?: ReactNode;
}

/** The first of some list items, and a button for the rest. */
export function Shortened({ items, most, className, children }: Props) {
  const [open, setOpen] = useState(false);
  const isLong = items.length > most;
  return (
    <>
      <ul className={className}>{open ? items : items.slice(0, most)}</ul>
      {(open || !isLong) && children}
      {isLong && (
        <MoreButton open={open} className="mt-1 block text-xs" onClick={() => setOpen(!open)}>
          {open ? "Show fewer" : `Show ${(items.length - most).toLocaleString("en")} more`}
        </MoreButton>
      )}
    </>
  );
}

/** The end of a list of which the server has `count` more. `command` lists them, if even its long lists do not. */
export function Unsent({ count, command, what = "more" }: { count: number; command: string; what?: string }) {
  const lists = use(LongLists);
  if (count <= 0) return null;
  const amount = `${count.toLocaleString("en")} ${what}`;
  if (!lists) return <p className="mt-1 text-xs text-muted-foreground">And {amount}.</p>;
  const { state, error, ask } = lists;
  return (
    <div className="mt-1 text-xs text-muted-foreground">
      {state === "long" ? (
        <>
          And {amount}, which <code>{command}</code> lists.
        </>
      ) : (
        <MoreButton open={false} onClick={ask}>
          {state === "loading" ? "Loading…" : `Load ${amount}`}
        </MoreButton>
      )}
      <Problem>{error}</Problem>
    </div>
  );
}
