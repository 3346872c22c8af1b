import { useState } from "react";
import { Button } from "@/components/ui/button";
import { CardTitle } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import type { PendingInvite } from "@/lib/contract";
import { read, request, type Session } from "@/lib/gateway";
import { clock } from "@/lib/time";
import { useAction } from "@/lib/useAction";
import { useLoaded } from "@/lib/useLoaded";

interface Props {
  session: Session;
  /** The list is read again when this changes. */
  newest?: string;
  onCancelled: () => void;
}

/** The member's own invites that no one has used. */
export function PendingInvites({ session, newest, onCancelled }: Props) {
  const { busy, error, run } = useAction();
  const [cancelled, setCancelled] = useState(0);
  const pending = useLoaded(() => read<PendingInvite[]>(session, "invites"), `${newest} ${cancelled}`).value ?? [];
  const cancel = async (member: string) => {
    await request(session, "DELETE", `invites/${encodeURIComponent(member)}`).finally(() =>
      setCancelled(cancelled + 1),
    );
    onCancelled();
  };
  return (
    <section aria-label="Unused invites" data-keeps-focus tabIndex={-1} className="outline-none">
      {pending.length > 0 && <CardTitle className="mt-5 mb-1">Your unused invites</CardTitle>}
      <ul>
        {pending.map(({ member, expires_at }) => (
          <li key={member} className="flex items-center gap-2">
            <b className="truncate font-semibold">{member}</b>
            <span className="mr-auto shrink-0 text-muted-foreground">
              {expires_at ? `until ${clock(expires_at)}` : "no longer works"}
            </span>
            <Button
              variant="ghost"
              aria-label={`Cancel the invite for ${member}`}
              aria-disabled={busy}
              className="underline"
              onClick={() => run(() => cancel(member))}
            >
              Cancel
            </Button>
          </li>
        ))}
      </ul>
      <Problem>{error}</Problem>
    </section>
  );
}
