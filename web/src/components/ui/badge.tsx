import { cva, type VariantProps } from "class-variance-authority";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

const look = cva("inline-flex max-w-full shrink-0 items-center gap-1.5 rounded px-1.5 py-0.5 text-xs font-medium", {
  variants: {
    tone: {
      slate: "bg-muted text-muted-foreground",
      blue: "bg-blue-50 text-blue-700",
      red: "bg-red-50 text-red-700",
      amber: "bg-amber-100 text-amber-800",
      green: "bg-emerald-50 text-emerald-700",
      violet: "bg-violet-100 text-violet-700",
    },
  },
  defaultVariants: { tone: "slate" },
});

export type Tone = NonNullable<VariantProps<typeof look>["tone"]>;

export const SEVERITY_TONES = { info: "blue", warn: "amber", critical: "red" } as const;

export function Badge({ tone, className, ...props }: ComponentProps<"span"> & { tone?: Tone }) {
  return <span className={cn(look({ tone }), className)} {...props} />;
}
