import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

export function Card({ className, ...props }: ComponentProps<"section">) {
  return <section className={cn("min-w-0 rounded-xl border bg-card p-4 shadow-xs", className)} {...props} />;
}

export function CardTitle({ className, ...props }: ComponentProps<"h2">) {
  const look = "mb-2 text-xs font-semibold tracking-wider text-muted-foreground uppercase";
  return <h2 className={cn(look, className)} {...props} />;
}

/** A card that is a named region of the page. */
export function Panel({ title, children, ...props }: ComponentProps<"section"> & { title: string }) {
  return (
    <Card aria-label={title} {...props}>
      <CardTitle>{title}</CardTitle>
      {children}
    </Card>
  );
}
