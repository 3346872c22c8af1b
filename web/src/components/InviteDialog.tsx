import { useState } from "react";
import { Install } from "@/components/Install";
import { PendingInvites } from "@/components/PendingInvites";
import { Button } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { Dialog } from "@/components/ui/dialog";
import { Input, Problem } from "@/components/ui/field";
import { request, type Session } from "@/lib/gateway";
import { useAction } from "@/lib/useAction";

export function InviteDialog({ session }: { session: Session }) {
  return (
    <Dialog
      trigger={<Button variant="outline">Invite</Button>}
      title={`Invite to ${session.pod}`}
      description="Name a new teammate or agent, or yourself for another device."
    >
      <Invites session={session} />
    </Dialog>
  );
}

export async function makeInvite(session: Session, member: string): Promise<string> {
  return (await (await request(session, "POST", "invites", { member })).json()).url;
}

interface Made {
  member: string;
  url: string;
}

function Invites({ session }: { session: Session }) {
  const [made, setMade] = useState<Made | null>(null);
  return (
    <>
      <InviteForm session={session} made={made} setMade={setMade} />
      <PendingInvites session={session} newest={made?.url} onCancelled={() => setMade(null)} />
    </>
  );
}

function InviteForm({
  session,
  made,
  setMade,
}: {
  session: Session;
  made: Made | null;
  setMade: (made: Made | null) => void;
}) {
  const { busy, error, run } = useAction();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        setMade(null);
        const member = String(new FormData(event.currentTarget).get("member")).trim();
        run(async () => setMade({ member, url: await makeInvite(session, member) }));
      }}
    >
      <div className="flex flex-wrap gap-2">
        <Input
          required
          aria-label="Name"
          placeholder="Name"
          maxLength={64}
          className="flex-[1_1_8rem]"
          name="member"
          autoComplete="off"
        />
        <Button type="submit" aria-disabled={busy}>
          Make invite
        </Button>
      </div>
      <Problem>{error}</Problem>
      {made && (
        <div role="status" className="mt-4">
          For {made.member} to run in a checkout. It works once, within seven days. <code>podmate page</code> then opens
          this page there.
          <Command>{`podmate join ${made.url}`}</Command>
          <Install />
        </div>
      )}
    </form>
  );
}
