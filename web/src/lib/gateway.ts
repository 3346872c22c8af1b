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

/** The gateway, or a store behind it, did not answer. */
export class Away extends Error {}

export const RETRY_MS = 2000;
const PATIENCE_MS = 15_000;
const UNREACHABLE = "Cannot reach the server. Check that Podmate is running, and try again.";

/** Whether the same request may well work in a moment. */
export const isPassing = (failure: unknown) =>
  failure instanceof Away || (failure instanceof Refused && [429, 503].includes(failure.status));

export const isReady = () =>
  fetch("readyz", { signal: AbortSignal.timeout(PATIENCE_MS) }).then(
    (response) => response.ok,
    () => false,
  );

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
      throw new Away(UNREACHABLE);
    },
  );
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  // A proxy answers for a gateway that is away, and not in JSON.
  if (response.status >= 502 && (!answer.error || response.headers.has("Retry-After")))
    throw new Away(answer.error ?? UNREACHABLE);
  throw new Refused(response.status, answer.error ?? `The server answered HTTP ${response.status}.`);
}

/** Control characters, and those that would reorder the rest of a sentence. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}]/gu;

const visible = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const parsed = <T>(data: string): T =>
  JSON.parse(data, (_, value) => (typeof value === "string" ? value.replace(UNSAFE, visible) : value));

export async function read<T>(session: Session, path: string, signal?: AbortSignal): Promise<T> {
  const response = await request(session, "GET", path, undefined, signal);
  return parsed(await response.text().catch(() => Promise.reject(new Away(UNREACHABLE))));
}
