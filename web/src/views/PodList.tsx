import { Frame } from "@/components/Frame";
import { Untold } from "@/components/Untold";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { PodGraph, PodStatus } from "@/lib/contract";
import { isRevoked, read, type Session } from "@/lib/gateway";
import { signOut, useSessions } from "@/lib/sessions";
import { inWords } from "@/lib/uncompared";
import { useLoaded } from "@/lib/useLoaded";
import { SignedOut } from "@/views/SignedOut";

/** Only the pods that this browser has been invited to: the server lists none. */
export function PodList() {
  const known = useSessions();
  if (known.length === 0) return <SignedOut />;
  return (
    <Frame title="Podmate" subtitle="Your pods">
      <Untold />
      <div className="grid grid-cols-2 gap-3 narrow:grid-cols-1 wide:grid-cols-3">
        {known.map((session) => (
          <PodCard key={session.pod} session={session} />
        ))}
      </div>
    </Frame>
  );
}

async function summary(session: Session): Promise<{ replay?: boolean; text: string }> {
  const [status, graph] = await Promise.all([
    read<PodStatus>(session, "status"),
    read<PodGraph>(session, "graph?mode=risk"),
  ]);
  const doubt = inWords(status.uncompared);
  const text = graph.metrics
    .map(({ id, label, value }) => `${label}: ${value}${id === "open_risk_paths" && doubt ? `, but ${doubt}` : ""}`)
    .slice(0, 3)
    .join(" · ");
  return { replay: status.replay, text };
}

function PodCard({ session }: { session: Session }) {
  const { value, failure } = useLoaded(() => summary(session), session.token);
  const about = value ?? { text: isRevoked(failure) ? "This sign-in was revoked." : (failure?.message ?? "Loading…") };
  return (
    <Card aria-label={session.pod}>
      <h2 className="flex flex-wrap items-center gap-2 text-lg font-semibold">
        {session.pod} {about.replay && <Badge tone="violet">Replay</Badge>}
      </h2>
      <p className="text-muted-foreground">Signed in as {session.member}</p>
      <p className="my-3">{about.text}</p>
      <div className="flex flex-wrap gap-2">
        <Button asChild>
          <a href={`./?pod=${encodeURIComponent(session.pod)}`}>Team memory</a>
        </Button>
        <Button variant="ghost" onClick={() => signOut(session)}>
          Sign out
        </Button>
      </div>
    </Card>
  );
}
