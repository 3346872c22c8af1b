import { useEffect, useState } from "react";
import { Frame } from "@/components/Frame";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Problem } from "@/components/ui/field";
import type { PodGraph, Uncompared } from "@/lib/contract";
import { forgetSession, Refused, request, type Session, sessions } from "@/lib/gateway";
import { inWords } from "@/lib/uncompared";
import { useAction } from "@/lib/useAction";
import { SignedOut } from "@/views/SignedOut";

/** Only the pods that this browser has been invited to: the server lists none. */
export function PodList() {
  const [known, setKnown] = useState(sessions);
  if (known.length === 0) return <SignedOut />;
  return (
    <Frame title="Podmate" subtitle="Your pods">
      <div className="grid gap-3 sm:grid-cols-2 lg:grid-cols-3">
        {known.map((session) => (
          <PodCard key={session.pod} session={session} onGone={() => setKnown(sessions())} />
        ))}
      </div>
    </Frame>
  );
}

function PodCard({ session, onGone }: { session: Session; onGone: () => void }) {
  const { busy, error, run } = useAction();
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

  const signOut = async () => {
    await request(session, "DELETE", "device").catch((failure: Error) => {
      if (!isRevoked(failure)) throw failure;
    });
    forgetSession(session.pod);
    onGone();
  };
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
        <Button variant="ghost" aria-disabled={busy} onClick={() => run(signOut)}>
          Sign out
        </Button>
      </div>
      <Problem>{error}</Problem>
    </Card>
  );
}

const isRevoked = (failure: Error) => failure instanceof Refused && failure.status === 401;
