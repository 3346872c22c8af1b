import { useState } from "react";
import { Install } from "@/components/Install";
import { makeInvite } from "@/components/InviteDialog";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { Problem } from "@/components/ui/field";
import type { Session } from "@/lib/gateway";
import { useAction } from "@/lib/useAction";

/** For a member none of whose checkouts reports yet. */
export function HowToJoin({ session, empty }: { session: Session; empty: boolean }) {
  const { busy, error, run } = useAction();
  const [url, setUrl] = useState<string | null>(null);
  return (
    <Card aria-label="How to join" className={empty ? "mx-auto mt-12 max-w-xl p-8 narrow:mt-2 narrow:p-4" : "py-3"}>
      <div className="space-y-2">
        <h2 className={empty ? "text-lg font-semibold" : "font-semibold"}>
          {empty ? "No one is sharing work yet" : "Your work is not shared yet"}
        </h2>
        <Install />
        <p className="text-muted-foreground">
          Then two commands in a checkout share your work. They come with a new invite, since each works once. Source
          never leaves your machine.
        </p>
        {!url && (
          <Button
            variant={empty ? "solid" : "outline"}
            aria-disabled={busy}
            onClick={() => run(async () => setUrl(await makeInvite(session, session.member)))}
          >
            Show my commands
          </Button>
        )}
      </div>
      {url && <Command>{`podmate join ${url}\npodmate watch`}</Command>}
      <Problem>{error}</Problem>
    </Card>
  );
}
