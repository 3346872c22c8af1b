import { useEffect } from "react";
import { tellServer, useSessions } from "@/lib/sessions";
import { Joining } from "@/views/Joining";
import { PodList } from "@/views/PodList";
import { SignedOut } from "@/views/SignedOut";
import { TeamMemory } from "@/views/TeamMemory";

const RETRY_MS = 3000;

/** Three addresses: `join#CODE` signs in, `?pod=NAME` is a pod's Team memory, and the root lists the pods. */
export function App() {
  const pod = new URLSearchParams(location.search).get("pod");
  useEffect(() => {
    tellServer();
    const timer = setInterval(tellServer, RETRY_MS);
    return () => clearInterval(timer);
  }, []);
  if (location.pathname.endsWith("/join")) return <Joining />;
  return pod === null ? <PodList /> : <Pod pod={pod} />;
}

function Pod({ pod }: { pod: string }) {
  const session = useSessions().find((known) => known.pod === pod);
  if (!session) return <SignedOut reason="This browser is not signed in to that pod." />;
  return <TeamMemory key={session.member} session={session} />;
}
