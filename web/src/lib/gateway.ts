/** Requests to the gateway, and the pods that this browser is signed in to. */

export interface Session {
  pod: string;
  member: string;
  token: string;
  /** Kept so that opening the same link again goes to the pod, though the invite is spent. */
  invite: string;
}

export class Refused extends Error {
  status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const STORE = "podmate.sessions";

export function sessions(): Session[] {
  try {
    const stored: unknown = JSON.parse(localStorage.getItem(STORE) ?? "[]");
    return Array.isArray(stored) ? stored : [];
  } catch {
    return [];
  }
}

export function forgetSession(pod: string): void {
  localStorage.setItem(STORE, JSON.stringify(sessions().filter((session) => session.pod !== pod)));
}

export async function signIn(invite: string): Promise<Session> {
  const known = sessions().find((session) => session.invite === invite);
  if (known) return known;
  const response = await request(null, "POST", "join", { invite, device_name: "browser", client: "browser" });
  const { pod, member, token } = await response.json();
  const session = { pod, member, token, invite };
  localStorage.setItem(STORE, JSON.stringify([...sessions().filter((other) => other.pod !== pod), session]));
  return session;
}

/** Rejects with a sentence that can be shown as it is. */
export async function request(
  session: Session | null,
  method: string,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Response> {
  const headers = { "Content-Type": "application/json", ...(session && { Authorization: `Bearer ${session.token}` }) };
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body), signal }).catch(
    () => {
      throw new Error("Cannot reach the server. Check that Podmate is running, and try again.");
    },
  );
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Refused(response.status, answer.error ?? `The server answered HTTP ${response.status}.`);
}
