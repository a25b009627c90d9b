import { type Dispatcher, ProxyAgent } from "undici";
import { isUntrustedCertificate, UNTRUSTED_CERTIFICATE } from "@/lib/common/certificates";
import { errorMessage } from "@/lib/common/errors";
import { cleanText } from "@/lib/common/text";
import type { Reach } from "./address-guard";
import { dispatcherFor } from "./dispatchers";

export const OWN_HEADERS = { "user-agent": "Landfall", "accept-encoding": "identity" };

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "Connection refused",
  ECONNRESET: "The connection was closed before an answer came",
  UND_ERR_SOCKET: "The connection was closed before an answer came",
  UND_ERR_CONNECT_TIMEOUT: "Could not connect in time",
  UND_ERR_HEADERS_TIMEOUT: "No answer came in time",
  UND_ERR_BODY_TIMEOUT: "The answer stalled",
  ENOTFOUND: "The host name was not found",
  EAI_AGAIN: "The host name could not be looked up",
};

interface Call {
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  body?: Buffer | string;
  timeoutMs: number;
  /** Of the reply's body. Beyond this, the client hangs up. */
  maxBytes: number;
  signal?: AbortSignal;
}

interface Failure {
  message: string;
  /** `timeout`, `too_large`, or the code of a network error that needs no further explanation. */
  code?: string;
}

/** What came back. A reply that broke off has both a status and a failure. */
interface Exchange {
  status: number | null;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
  failure: Failure | null;
  connected: boolean;
}

export function failureOf(error: NodeJS.ErrnoException, proxied = false): Failure {
  const { code } = error;
  if (isUntrustedCertificate(code)) return { message: UNTRUSTED_CERTIFICATE };
  const message = CAUSES[code ?? ""] ?? cleanText(errorMessage(error) || (code ?? "Failed"), 200);
  if (!proxied) return { message, code };
  const refusal = /^Proxy .*\((\d{3})\)/.exec(message)?.[1];
  return { message: refusal ? `The proxy answered ${refusal}` : `${message} (through the proxy)` };
}

/** One request, read whole within its limits. It never rejects, and follows no redirect. */
export function exchange(
  { origin, pathname, search }: URL,
  { method = "GET", headers, body, timeoutMs, maxBytes, signal }: Call,
): Promise<Exchange> {
  const chunks: Buffer[] = [];
  let size = 0;
  let status: number | null = null;
  let replyHeaders: Exchange["headers"] = {};
  let request: Dispatcher.DispatchController | undefined;
  let proxied = false;
  let ended = false;

  return new Promise((resolve) => {
    const end = (failure: Failure | null) => {
      if (ended) return;
      ended = true;
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
      const read = Buffer.concat(chunks, Math.min(size, maxBytes));
      resolve({ status, headers: replyHeaders, body: read, failure, connected: request !== undefined });
    };
    const hangUp = (message: string, code?: string) => {
      end({ message, code });
      request?.abort(new Error(message));
    };
    const stop = () => hangUp("Landfall stopped waiting");
    const fail = (error: Error) => end(failureOf(error, proxied));
    const timer = setTimeout(hangUp, timeoutMs, `No answer within ${timeoutMs / 1000} s`, "timeout");
    if (signal?.aborted) return stop();
    signal?.addEventListener("abort", stop);

    // Callbacks, since a stream for each reply would slow forwarding.
    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(controller) {
        request = controller;
        if (ended) stop();
      },
      onResponseStart(_, code, received) {
        if (code >= 200) [status, replyHeaders] = [code, received];
      },
      onResponseData(_, chunk) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) hangUp("The reply is too large", "too_large");
      },
      onResponseEnd: () => end(null),
      onResponseError: (_, error) => fail(error),
    };
    dispatcherFor(origin)
      .then((dispatcher) => {
        proxied = dispatcher instanceof ProxyAgent;
        const path = pathname + search;
        dispatcher.dispatch({ origin, path, method, headers: { ...OWN_HEADERS, ...headers }, body }, handler);
      })
      .catch(fail);
  });
}

interface StreamedCall {
  method?: string;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
  /** For the headers, and then for each part of the body. */
  timeoutMs: number;
  signal?: AbortSignal;
  reach?: Reach;
}

/** One request whose reply is the caller's to read or destroy. It follows no redirect, and decodes nothing. */
export async function openStream(
  { origin, pathname, search }: Pick<URL, "origin" | "pathname" | "search">,
  { method = "GET", headers, timeoutMs, reach, ...rest }: StreamedCall,
): Promise<Dispatcher.ResponseData> {
  const reply = await (await dispatcherFor(origin, reach)).request({
    origin,
    path: pathname + search,
    method,
    headers: { ...OWN_HEADERS, ...headers },
    headersTimeout: timeoutMs,
    bodyTimeout: timeoutMs,
    ...rest,
  });
  // A body that is destroyed unread reports that as an error.
  reply.body.on("error", () => {});
  return reply;
}

/** A reply's header, or the first of several. */
export const headerOf = ({ headers }: Pick<Exchange, "headers">, name: string) => [headers[name]].flat()[0];
