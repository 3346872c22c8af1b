import { Button } from "@/components/ui/button";
import type { Session } from "@/lib/gateway";
import { signOut } from "@/lib/sessions";

export function SignedInAs({ session }: { session: Session }) {
  return (
    <div className="flex max-w-full flex-wrap items-center gap-1">
      <p className="max-w-[min(14rem,100%)] truncate text-muted-foreground" title={session.member}>
        Signed in as <b className="font-semibold text-foreground">{session.member}</b>
      </p>
      <Button variant="ghost" onClick={() => signOut(session)}>
        Sign out
      </Button>
    </div>
  );
}
