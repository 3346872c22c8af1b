import { useEffect, useState } from "react";
import { Frame } from "@/components/Frame";
import { Untold } from "@/components/Untold";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { PodGraph, Uncompared } from "@/lib/contract";
import { isRevoked, request, type Session } from "@/lib/gateway";
import { signOut, useSessions } from "@/lib/sessions";
import { inWords } from "@/lib/uncompared";
import { SignedOut } from "@/views/SignedOut";

/** Only the pods that this browser has been invited to: the server lists none. */
export function PodList() {
  const known = useSessions();
  if (known.length === 0) return <SignedOut />;
  return (
    <Frame title="Podmate" subtitle="Your pods">
      <Untold />
      <div className="grid gap-3 sm:grid-cols-2 lg:grid-cols-3">
        {known.map((session) => (
          <PodCard key={session.pod} session={session} />
        ))}
      </div>
    </Frame>
  );
}

function PodCard({ session }: { session: Session }) {
  const [about, setAbout] = useState<{ replay?: boolean; text: string }>({ text: "Loading…" });
  useEffect(() => {
    const read = async (path: string) => (await request(session, "GET", path)).json();
    Promise.all([read("status"), read("graph?mode=risk")])
      .then(([status, graph]: [{ replay: boolean; uncompared: Uncompared }, PodGraph]) => {
        const doubt = inWords(status.uncompared);
        const text = graph.metrics
          .map(
            ({ id, label, value }) => `${label}: ${value}${id === "open_risk_paths" && doubt ? `, but ${doubt}` : ""}`,
          )
          .slice(0, 3)
          .join(" · ");
        setAbout({ replay: status.replay, text });
      })
      .catch((failure: Error) =>
        setAbout({ text: isRevoked(failure) ? "This sign-in was revoked." : failure.message }),
      );
  }, [session]);

  return (
    <Card aria-label={session.pod}>
      <h2 className="flex items-center gap-2 text-lg font-semibold">
        {session.pod} {about.replay && <Badge tone="violet">Replay</Badge>}
      </h2>
      <p className="text-muted-foreground">Signed in as {session.member}</p>
      <p className="my-3">{about.text}</p>
      <div className="flex gap-2">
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
