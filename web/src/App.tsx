import { useEffect, useState } from "react";
import { Frame, Notice } from "@/components/Frame";
import { sessions, signIn } from "@/lib/gateway";
import { PodList } from "@/views/PodList";
import { SignedOut } from "@/views/SignedOut";
import { TeamMemory } from "@/views/TeamMemory";

/** Three addresses: `join#CODE` signs in, `?pod=NAME` is a pod's Team memory, and the root lists the pods. */
export function App() {
  const pod = new URLSearchParams(location.search).get("pod");
  const [session] = useState(() => sessions().find((known) => known.pod === pod));
  if (location.pathname.endsWith("/join")) return <Joining />;
  if (pod === null) return <PodList />;
  return session ? <TeamMemory session={session} /> : <SignedOut reason="This browser is not signed in to that pod." />;
}

function Joining() {
  const [failure, setFailure] = useState<string | null>(null);
  useEffect(() => {
    const join = () =>
      signIn(location.hash.slice(1))
        // Replacing the address keeps the invite out of the back button and off a shared screen.
        .then(({ pod }) => location.replace(`./?pod=${encodeURIComponent(pod)}`))
        .catch((error: Error) => setFailure(error.message));
    join();
    // Pasting another invite here changes only the fragment, which loads nothing.
    addEventListener("hashchange", join);
    return () => removeEventListener("hashchange", join);
  }, []);
  if (failure) return <SignedOut reason={failure} />;
  return (
    <Frame title="Podmate" subtitle="Team memory">
      <Notice title="Signing in…" />
    </Frame>
  );
}
