import { exchange, headerOf } from "@/lib/http/client";
import { retryAfterSeconds } from "@/lib/http/retry-after";
import type { Endpoint } from "./endpoint";
import { keptReply } from "./kept-reply";
import type { Answer } from "./schemas";

const REQUEST_TIMEOUT_MS = 15_000;
/** Read past what is kept, so that a secret at the edge is masked whole. */
const READ_REPLY_BYTES = 8 * 1024;
const MOVED_FOR_GOOD = [301, 308];

export interface Posted extends Answer {
  retryAfterSeconds: number | null;
  /** False if no connection was made, which cannot be the fault of what was sent. */
  connected: boolean;
}

function refusalOf(
  status: number,
  location: string | undefined,
  { url, signInAdvice }: Endpoint,
): string | null {
  if (status < 300) return null;
  if (status >= 400) return `Answered ${status}`;
  // Only its origin is told, since a link to a sign-in page repeats the URL that was asked for.
  const { origin } = location && URL.canParse(location, url) ? new URL(location, url) : url;
  const elsewhere = origin !== url.origin && /^http.{1,200}$/.test(origin) ? `, pointing to ${origin}` : "";
  const advice =
    signInAdvice && !MOVED_FOR_GOOD.includes(status) ? `${signInAdvice}. Otherwise enter` : "Enter";
  return `Answered ${status}${elsewhere}; redirects are not followed. ${advice} the final URL`;
}

/** One POST, which never rejects. The status alone decides: a 2xx whose body breaks off is a success. */
export async function post(
  endpoint: Endpoint,
  headers: Record<string, string>,
  body: Buffer,
  signal?: AbortSignal,
): Promise<Posted> {
  const startedAt = performance.now();
  const reply = await exchange(endpoint.url, {
    method: "POST",
    headers: { ...endpoint.headers, ...headers },
    body,
    timeoutMs: REQUEST_TIMEOUT_MS,
    maxBytes: READ_REPLY_BYTES,
    signal,
  });
  const { status, failure, connected } = reply;
  const error =
    status === null
      ? (failure?.message ?? "Failed")
      : refusalOf(status, headerOf(reply, "location"), endpoint);
  return {
    status,
    durationMs: Math.round(performance.now() - startedAt),
    error,
    reply: keptReply(reply.body, endpoint, headers["webhook-signature"]?.split(" ") ?? []),
    retryAfterSeconds: error ? retryAfterSeconds(headerOf(reply, "retry-after")) : null,
    connected,
  };
}
