import { Frame, Notice } from "@/components/Frame";
import { Untold } from "@/components/Untold";
import { Command } from "@/components/ui/command";
import { useSessions } from "@/lib/sessions";

export function SignedOut({ reason }: { reason?: string }) {
  const known = useSessions();
  return (
    <Frame title="Podmate" subtitle="Team memory">
      <Untold />
      <Notice title="You are signed out">
        {reason && <p className="mb-2 text-foreground">{reason}</p>}
        Open an invite link to sign in. In a checkout that has joined, this makes you one:
        <Command>podmate page</Command>
        Otherwise ask a teammate, or run this on the server:
        <Command>podmate invite POD MEMBER</Command>
        {known.length > 0 && (
          <a href="./" className="underline">
            Back to your pods
          </a>
        )}
      </Notice>
    </Frame>
  );
}
