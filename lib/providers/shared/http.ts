import { cleanText } from "@/lib/common/text";
import { exchange } from "@/lib/http/client";
import { LONGEST_WAIT_SECONDS, retryAfterSeconds } from "@/lib/http/retry-after";
import { ProviderApiError, type ProviderFailure } from "../api-error";
import { isValidJobId } from "../ids";
import type { ApiConnection } from "../types";
import { fieldsOf, readAmount, readError, readName } from "./fields";

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 10 * 1024 * 1024;
const MAX_QUOTED_LENGTH = 500;

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
  /** Undefined when the body is not JSON. */
  json: unknown;
}

interface CallOptions {
  method?: "GET" | "POST";
  /** The word before the key in the Authorization header. */
  scheme?: string;
  /** Error replies that are the answer itself. */
  accept?(reply: Reply): boolean;
}

/** An id as exactly one segment of a path. */
export function segment(id: string): string {
  if (!isValidJobId(id)) throw new ProviderApiError("refused", "This id cannot be part of a URL.");
  return encodeURIComponent(id);
}

export function malformed(label: string, problem: string): ProviderApiError {
  return new ProviderApiError("malformed", `${label}'s reply could not be read: ${problem}.`);
}

export class ReplyTooLargeError extends ProviderApiError {
  constructor(label: string) {
    super("malformed", `${label}'s reply is over 10 MiB, which is more than Landfall reads.`);
  }
}

/** The status in a poll's reply, without which the reply means nothing. */
export function requireStatus(label: string, value: unknown): string {
  const status = readName(value);
  if (status === null) throw malformed(label, "it has no status");
  return status;
}

export function readDelay(value: unknown): number | null {
  const seconds = readAmount(value);
  return seconds === null ? null : Math.min(Math.ceil(seconds), LONGEST_WAIT_SECONDS);
}

function failureOf(status: number): ProviderFailure {
  if (status === 401) return "unauthorized";
  if (status === 403) return "forbidden";
  if (status === 404 || status === 410) return "not_found";
  if (status === 408) return "timeout";
  if (status === 429) return "rate_limited";
  return status >= 500 ? "unavailable" : "refused";
}

function refusal(label: string, reply: Reply, apiKey: string): ProviderApiError {
  const said = readError(fieldsOf(reply.json).error) ?? readError(reply.json);
  const code =
    said?.code && said.code !== said.message && said.code !== String(reply.status) ? ` (${said.code})` : "";
  const words = said ? `: ${said.message}${code}` : ".";
  const redirect = reply.status < 400 ? ", a redirect, which is not followed with the API key" : "";
  // Masked before it is cut, so that the cut cannot leave part of a key behind.
  const message = `${label} answered ${reply.status}${redirect}${words.replaceAll(apiKey, "[API key]")}`;
  return new ProviderApiError(
    failureOf(reply.status),
    cleanText(message, MAX_QUOTED_LENGTH),
    reply.status,
    readDelay(
      retryAfterSeconds(reply.headers.get("retry-after")) ??
        fieldsOf(fieldsOf(reply.json).error).retry_after_seconds,
    ),
  );
}

export function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

/** One bounded request, whatever its status. Redirects are not followed. */
export async function request(
  label: string,
  url: string,
  call: { method?: "GET" | "POST"; headers?: Record<string, string> },
  timeoutMs: number,
): Promise<Reply> {
  const { status, headers, body, failure } = await exchange(new URL(url), {
    ...call,
    timeoutMs,
    maxBytes: MAX_REPLY_BYTES,
  });
  if (failure?.code === "too_large") throw new ReplyTooLargeError(label);
  if (failure?.code === "timeout")
    throw new ProviderApiError("timeout", `${label} did not answer within ${timeoutMs / 1000} s.`);
  if (failure || status === null) {
    const cause = failure?.code ? ` (${failure.code})` : `. ${failure?.message}`;
    throw new ProviderApiError("unavailable", `${label} could not be reached${cause}.`);
  }
  return { status, headers: new Headers(headers as Record<string, string>), body, json: parseJson(body) };
}

/** Calls a provider's API with the source's key. A GET that succeeds must answer with JSON. */
export async function callApi(
  label: string,
  connection: ApiConnection,
  path: string,
  { method = "GET", scheme = "Bearer", accept }: CallOptions = {},
): Promise<Reply> {
  if (!/^[\x20-\x7e]+$/.test(connection.apiKey)) {
    throw new ProviderApiError("unauthorized", "The API key contains invalid characters. Enter it again.");
  }
  const headers = { authorization: `${scheme} ${connection.apiKey}`, accept: "application/json" };
  const url = connection.apiUrl.replace(/\/$/, "") + path;
  const reply = await request(label, url, { method, headers }, connection.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  if (reply.status >= 300 && !accept?.(reply)) throw refusal(label, reply, connection.apiKey);
  if (method === "GET" && reply.status < 300 && reply.json === undefined)
    throw malformed(label, "it is not JSON");
  return reply;
}
