/** Requests to the gateway. */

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

export const isRevoked = (failure: unknown) => failure instanceof Refused && failure.status === 401;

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
