import { Panel } from "@/components/ui/card";
import { Shortened } from "@/components/ui/more";
import type { Snapshot } from "@/lib/contract";

const MOST = 3;

/** Work that may be the same change, and is not alike enough for a card of its own. */
export function LookAlike({ pairs }: { pairs: Snapshot["alike"] }) {
  if (pairs.length === 0) return null;
  const items = pairs.map(({ episode, names, path, why }) => (
    <li key={episode} className="fade">
      <b className="font-semibold">{names.join(" and ")}</b>, in {path}.{" "}
      <span className="text-muted-foreground">{why}</span>
    </li>
  ));
  return (
    <Panel title="Perhaps the same change" className="py-3">
      <Shortened items={items} most={MOST} className="space-y-1.5" />
    </Panel>
  );
}
