import { useState, useSyncExternalStore } from "react";
import { Frame, Notice } from "@/components/Frame";
import { Install } from "@/components/Install";
import { Sentence } from "@/components/Sentence";
import { Button } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { Problem } from "@/components/ui/field";
import { isPassing } from "@/lib/gateway";
import { type Invitation, lookAt, sessionFrom, sessionIn, signIn, useSessions } from "@/lib/sessions";
import { useAction } from "@/lib/useAction";
import { useLoaded } from "@/lib/useLoaded";

/** Pasting another invite here changes only the fragment, which loads nothing. */
function onFragment(changed: () => void) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

/** Replacing the address keeps the invite out of the back button and off a shared screen. */
const goTo = (pod: string) => location.replace(`./?pod=${encodeURIComponent(pod)}`);

export function Joining() {
  const invite = useSyncExternalStore(onFragment, () => location.hash.slice(1));
  return (
    <Frame title="Podmate" subtitle="Team memory">
      <Opening key={invite} invite={invite} />
    </Frame>
  );
}

/** Returns the invitation if the user has to be asked, which spends nothing. */
async function open(invite: string): Promise<Invitation | null> {
  const known = sessionFrom(invite);
  const who = known ?? (await lookAt(invite));
  const now = sessionIn(who.pod);
  // A command that opens the user's own browser adds `mine`. Using a replay's link takes it from no one.
  const isForMe = new URLSearchParams(location.search).has("mine") || ("shared" in who && who.shared);
  if (now ? now.member !== who.member : !isForMe) return who;
  if (!known) await signIn(invite, who);
  goTo(who.pod);
  return null;
}

function Opening({ invite }: { invite: string }) {
  const { value: who, failure } = useLoaded(() => open(invite), invite);
  const known = useSessions();
  if (who) return <Question invite={invite} who={who} />;
  if (!failure) return <Notice title="Opening the invite…" />;
  if (isPassing(failure))
    return <Notice title="Cannot reach the server">Still trying. The invite opens once it is back.</Notice>;
  return (
    <Notice title="This invite did not sign you in">
      <p className="text-foreground">
        <Sentence>{failure.message}</Sentence>
      </p>
      {known.map(({ pod, member }) => (
        <a key={pod} href={`./?pod=${encodeURIComponent(pod)}`} className="mt-2 block underline">
          Go on as {member} in {pod}
        </a>
      ))}
    </Notice>
  );
}

function Question({ invite, who }: { invite: string; who: Invitation }) {
  const { busy, error, run } = useAction();
  const [now] = useState(() => sessionIn(who.pod));
  const accept = () => run(() => signIn(invite, who).then(() => goTo(who.pod)));
  return (
    <Notice title={who.own ? `Sign in to ${who.pod}` : `This invite is for ${who.member} in ${who.pod}`}>
      <p className="text-foreground">
        {now && `You are signed in as ${now.member}, and using it signs ${now.member} out. `}
        {!who.shared && `This link works once. If you are not ${who.member}, leave it for them.`}
      </p>
      <div className="my-4 flex flex-wrap gap-2">
        {now && <Button onClick={() => goTo(who.pod)}>Stay signed in as {now.member}</Button>}
        <Button variant={now ? "outline" : "solid"} aria-disabled={busy} onClick={accept}>
          Sign in as {who.member}
        </Button>
      </div>
      <Problem>{error}</Problem>
      {!now && !who.own && (
        <>
          <Install />
          <p className="mt-2">
            Once signed in, you get the commands for your laptop. Or use the invite in a checkout instead:
          </p>
          <Command>{`podmate join ${location.origin}${location.pathname}#${invite}\npodmate page`}</Command>
        </>
      )}
    </Notice>
  );
}
