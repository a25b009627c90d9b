import { cleanText } from "@/lib/common/text";
import { exchange, headerOf } from "@/lib/http/client";
import { retryAfterSeconds } from "@/lib/http/retry-after";
import { type Endpoint, MASK } from "./endpoint";
import type { Answer } from "./schemas";

const REQUEST_TIMEOUT_MS = 15_000;
const KEPT_REPLY_LENGTH = 1024;
/** Read past what is kept, so that a secret at the edge is masked whole. */
const READ_REPLY_BYTES = 8 * 1024;
/** Masking something shorter would only garble the reply. */
const MIN_HIDDEN_LENGTH = 6;

export interface Posted extends Answer {
  retryAfterSeconds: number | null;
  /** False if no connection was made, which cannot be the fault of what was sent. */
  connected: boolean;
}

function refusalOf(status: number): string | null {
  if (status < 300) return null;
  return status < 400 ? `Answered ${status}; redirects are not followed` : `Answered ${status}`;
}

function keptReply(body: Buffer, hidden: string[]): string | null {
  if (body.length === 0) return null;
  let text = body.toString();
  for (const secret of hidden) if (secret.length >= MIN_HIDDEN_LENGTH) text = text.replaceAll(secret, MASK);
  return cleanText(text, KEPT_REPLY_LENGTH);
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
  const error = status === null ? (failure?.message ?? "Failed") : refusalOf(status);
  return {
    status,
    durationMs: Math.round(performance.now() - startedAt),
    error,
    reply: keptReply(reply.body, [...endpoint.hidden, ...(headers["webhook-signature"]?.split(" ") ?? [])]),
    retryAfterSeconds: error ? retryAfterSeconds(headerOf(reply, "retry-after")) : null,
    connected,
  };
}
