import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

const LOOK = "min-h-8 min-w-0 rounded-md border bg-card px-2 text-sm text-foreground";

export function Input({ className, ...props }: ComponentProps<"input">) {
  return <input className={cn(LOOK, className)} {...props} />;
}

/** It takes the rest of its row. */
export function TextField({ label, ...props }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="grid min-w-0 flex-[1_1_8rem] grid-cols-1 gap-0.5 text-xs text-muted-foreground">
      {label}
      <input className={LOOK} {...props} />
    </label>
  );
}

/** The browser's own list, which works best on phones. */
export function Select({ label, className, ...props }: ComponentProps<"select"> & { label: string }) {
  return (
    <label className="grid max-w-full grid-cols-1 gap-0.5 text-xs text-muted-foreground">
      {label}
      <select className={cn(LOOK, "max-w-[12rem]", className)} {...props} />
    </label>
  );
}

export function Problem({ children }: { children: string | null }) {
  return (
    children && (
      <p role="alert" className="mt-2 basis-full text-red-700">
        {children}
      </p>
    )
  );
}
