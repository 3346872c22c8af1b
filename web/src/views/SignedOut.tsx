import { Frame, Notice } from "@/components/Frame";
import { Command } from "@/components/ui/command";
import { sessions } from "@/lib/gateway";

export function SignedOut({ reason }: { reason?: string }) {
  return (
    <Frame title="Podmate" subtitle="Team memory">
      <Notice title="You are signed out">
        {reason && <p className="mb-2 text-foreground">{reason}</p>}
        Open an invite link to sign in. In a checkout that has joined, this makes you one:
        <Command>podmate page</Command>
        Otherwise ask a teammate, or run this on the server:
        <Command>podmate invite POD MEMBER</Command>
        {sessions().length > 0 && (
          <a href="./" className="underline">
            Back to your pods
          </a>
        )}
      </Notice>
    </Frame>
  );
}
