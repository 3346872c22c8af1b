/** The pods that this browser is signed in to, as one member each. Every tab follows the same storage. */

import { useSyncExternalStore } from "react";
import { isRevoked, request, type Session } from "@/lib/gateway";
import { stored } from "@/lib/stored";

export interface Invitation {
  pod: string;
  member: string;
  /** A replay's link, which serves many viewers. */
  shared?: boolean;
  /** The member made it, and so has joined already. */
  own?: boolean;
}

/** A random name for all the tokens of one sign-in. It can end them, and do nothing else. */
interface Handle extends Invitation {
  browser: string;
  ending?: boolean;
  /** The server did not hear of the sign-out. */
  untold?: boolean;
}

const PATIENCE_MS = 5000;

const sessions = stored<Session>("podmate.sessions");
const handles = stored<Handle>("podmate.handles");
/** With its secret, a sign-in whose reply was lost can be repeated from this browser alone. */
const attempts = stored<{ invite: string; secret: string }>("podmate.attempts");

export const useSessions = () => useSyncExternalStore(sessions.subscribe, sessions.read);
export const useUntold = () => useSyncExternalStore(handles.subscribe, handles.read).filter((one) => one.untold);

export const sessionIn = (pod: string) => sessions.read().find((one) => one.pod === pod);
export const sessionFrom = (invite: string) => sessions.read().find((one) => one.invite === invite);

const same = (a: Invitation, b: Invitation) => a.pod === b.pod && a.member === b.member;
const handleOf = (who: Invitation) => handles.read().find((one) => same(one, who) && !one.ending);
const secretFor = (invite: string) => attempts.read().find((one) => one.invite === invite)?.secret;
const random = () => crypto.getRandomValues(new Uint32Array(8)).join("-");

export async function lookAt(invite: string): Promise<Invitation> {
  return (await request(null, "POST", "invitation", { invite, secret: secretFor(invite) })).json();
}

export async function signIn(invite: string, who: Invitation): Promise<void> {
  const earlier = sessionIn(who.pod);
  const isOneDevice = earlier && same(earlier, who) && handleOf(earlier);
  if (!secretFor(invite)) attempts.add({ invite, secret: random() });
  if (!handleOf(who)) handles.add({ ...who, browser: random() });
  const asked = { invite, secret: secretFor(invite), browser: handleOf(who)?.browser };
  const response = await request(null, "POST", "join", { ...asked, device_name: "browser", client: "browser" });
  const { token } = await response.json();
  sessions.write([...sessions.read().filter((one) => one.pod !== who.pod), { ...who, token, invite }]);
  attempts.remove((one) => one.invite === invite);
  if (earlier && !isOneDevice) await end(earlier, (one) => !same(one, who));
}

/** Forgets first, so that it holds even if the server is away. */
export function signOut(session: Session): Promise<void> {
  sessions.remove((one) => one.pod === session.pod);
  attempts.write([]);
  return end(session, () => true);
}

async function end(session: Session, isOver: (handle: Handle) => boolean): Promise<void> {
  handles.write(handles.read().map((one) => (one.pod === session.pod && isOver(one) ? { ...one, ending: true } : one)));
  const hasHandle = handles.read().some((one) => same(one, session) && one.ending);
  await tellServer();
  if (hasHandle) return;
  // A stored session may have no handle. Only its token can end it, and that is not kept for another try.
  await request(session, "DELETE", "device", undefined, AbortSignal.timeout(PATIENCE_MS)).catch((failure) => {
    if (!isRevoked(failure))
      handles.add({ pod: session.pod, member: session.member, browser: "", ending: true, untold: true });
  });
}

/** Of the sign-outs that it has not heard of. */
export async function tellServer(): Promise<void> {
  for (const { browser } of handles.read().filter((one) => one.ending && one.browser)) {
    await request(null, "POST", "sign-out", { browser }, AbortSignal.timeout(PATIENCE_MS)).then(
      () => handles.remove((one) => one.browser === browser),
      () => handles.write(handles.read().map((one) => (one.browser === browser ? { ...one, untold: true } : one))),
    );
  }
}

export const dismissUntold = () => handles.remove((one) => !one.browser);
