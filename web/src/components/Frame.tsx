import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import icon from "@/icon.svg";

interface Props {
  title: string;
  subtitle: string;
  controls?: ReactNode;
  /** Shown on the tab, which is all that can be seen of the page while one works elsewhere. */
  sharing?: boolean;
  children: ReactNode;
}

/** The header and margins that every view has. */
export function Frame({ title, subtitle, controls, sharing, children }: Props) {
  return (
    <div className="mx-auto max-w-[100rem] px-3 pb-6 md:px-5">
      <title>{`${sharing ? "🔴 Sharing · " : ""}${title} · ${subtitle}`}</title>
      <header className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 py-3">
        <div className="flex min-w-0 items-center gap-2.5">
          <img src={icon} alt="" className="size-8" />
          <div className="flex min-w-0 flex-wrap items-baseline gap-x-3">
            <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
            <p className="text-muted-foreground">{subtitle}</p>
          </div>
        </div>
        <div className="flex min-w-0 flex-wrap items-center gap-2">{controls}</div>
      </header>
      <main>{children}</main>
    </div>
  );
}

/** A state in which there is nothing else to show. */
export function Notice({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <Card role="status" className="mx-auto mt-12 max-w-xl p-8 narrow:mt-2 narrow:p-4">
      <h2 className="text-lg font-semibold">{title}</h2>
      <div className="mt-2 text-muted-foreground">{children}</div>
    </Card>
  );
}
