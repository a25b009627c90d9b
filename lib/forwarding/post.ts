import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { Agent, type Dispatcher } from "undici";
import { isUntrustedCertificate, UNTRUSTED_CERTIFICATE } from "@/lib/common/certificates";
import { errorMessage } from "@/lib/common/errors";
import { cleanText } from "@/lib/common/text";
import { retryAfterSeconds } from "@/lib/http/retry-after";
import { type Endpoint, MASK } from "./endpoint";
import { LINK_LOCAL_REFUSAL, withoutLinkLocal } from "./link-local";
import type { Answer } from "./schemas";

const REQUEST_TIMEOUT_MS = 15_000;
const KEPT_REPLY_LENGTH = 1024;
/** Read past what is kept, so that a secret at the edge is masked whole. Beyond this, hang up. */
const READ_REPLY_BYTES = 8 * 1024;
/** Masking something shorter would only garble the reply. */
const MIN_HIDDEN_LENGTH = 6;

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "Connection refused",
  ECONNRESET: "The connection was closed before an answer came",
  UND_ERR_SOCKET: "The connection was closed before an answer came",
  UND_ERR_CONNECT_TIMEOUT: "Could not connect in time",
  ENOTFOUND: "The host name was not found",
  EAI_AGAIN: "The host name could not be looked up",
};

/** The addresses that are checked are the ones connected to, so a name cannot change in between. */
const guardedLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, found) => {
    const allowed = error ? [] : withoutLinkLocal(found);
    callback(allowed.length > 0 ? null : (error ?? new Error(`Not sent: ${LINK_LOCAL_REFUSAL}`)), allowed);
  });
};

const agent = new Agent({ autoSelectFamily: true, connect: { lookup: guardedLookup } });

export interface Posted extends Answer {
  retryAfterSeconds: number | null;
  /** False if no connection was made, which cannot be the fault of what was sent. */
  connected: boolean;
}

function refusalOf(status: number): string | null {
  if (status < 300) return null;
  return status < 400 ? `Answered ${status}; redirects are not followed` : `Answered ${status}`;
}

function keptReply(chunks: Buffer[], hidden: string[]): string | null {
  if (chunks.length === 0) return null;
  let text = Buffer.concat(chunks).toString();
  for (const secret of hidden) if (secret.length >= MIN_HIDDEN_LENGTH) text = text.replaceAll(secret, MASK);
  return cleanText(text, KEPT_REPLY_LENGTH);
}

/** One POST, which never rejects. The status alone decides: a 2xx whose body breaks off is a success. */
export function post(
  endpoint: Endpoint,
  headers: Record<string, string>,
  body: Buffer,
  signal?: AbortSignal,
): Promise<Posted> {
  const startedAt = performance.now();
  const chunks: Buffer[] = [];
  let replyBytes = 0;
  let status: number | null = null;
  let retryAfter: number | null = null;
  let request: Dispatcher.DispatchController | undefined;
  let ended = false;

  return new Promise((resolve) => {
    const end = (cause: string | null) => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      resolve({
        status,
        durationMs: Math.round(performance.now() - startedAt),
        error: status === null ? cause : refusalOf(status),
        reply: keptReply(chunks, [...endpoint.hidden, ...(headers["webhook-signature"]?.split(" ") ?? [])]),
        retryAfterSeconds: retryAfter,
        connected: request !== undefined,
      });
    };
    const hangUp = (cause: string) => {
      end(cause);
      request?.abort(new Error(cause));
    };
    const stop = () => hangUp("Landfall stopped waiting");
    const timer = setTimeout(hangUp, REQUEST_TIMEOUT_MS, `No answer within ${REQUEST_TIMEOUT_MS / 1000} s`);
    signal?.addEventListener("abort", stop);

    const { origin, path, authorization } = endpoint;
    agent.dispatch(
      {
        origin,
        path,
        method: "POST",
        headers: { "user-agent": "Landfall", authorization, ...headers },
        body,
      },
      {
        onRequestStart(controller) {
          request = controller;
          if (ended) stop();
        },
        onResponseStart(_, code, replyHeaders) {
          if (code < 200) return;
          status = code;
          if (code >= 300) retryAfter = retryAfterSeconds([replyHeaders["retry-after"]].flat()[0]);
        },
        onResponseData(_, chunk) {
          chunks.push(Buffer.from(chunk.subarray(0, READ_REPLY_BYTES)));
          replyBytes += chunk.length;
          if (replyBytes > READ_REPLY_BYTES) stop();
        },
        onResponseEnd: () => end(null),
        onResponseError(_, error: NodeJS.ErrnoException) {
          if (isUntrustedCertificate(error.code)) return end(UNTRUSTED_CERTIFICATE);
          end(CAUSES[error.code ?? ""] ?? cleanText(errorMessage(error) || (error.code ?? "Failed"), 200));
        },
      },
    );
  });
}
