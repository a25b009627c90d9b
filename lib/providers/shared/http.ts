import { isUntrustedCertificate, UNTRUSTED_CERTIFICATE } from "@/lib/common/certificates";
import { cleanText } from "@/lib/common/text";
import { ProviderApiError, type ProviderFailure } from "../api-error";
import { isValidJobId } from "../ids";
import type { ApiConnection } from "../types";
import { fieldsOf, readAmount, readError, readName } from "./fields";

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 10 * 1024 * 1024;
const MAX_RETRY_AFTER_SECONDS = 3600;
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
  return seconds === null ? null : Math.min(Math.ceil(seconds), MAX_RETRY_AFTER_SECONDS);
}

function retryAfter(reply: Reply): number | null {
  const header = reply.headers.get("retry-after") ?? "";
  return (
    readDelay(header) ??
    readDelay(Math.max(0, Date.parse(header) - Date.now()) / 1000) ??
    readDelay(fieldsOf(fieldsOf(reply.json).error).retry_after_seconds)
  );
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
    retryAfter(reply),
  );
}

async function readReply(label: string, response: Response): Promise<Reply> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new ReplyTooLargeError(label);
    chunks.push(chunk);
  }
  const reply = { status: response.status, headers: response.headers, body: Buffer.concat(chunks) };
  try {
    return { ...reply, json: JSON.parse(new TextDecoder().decode(reply.body)) };
  } catch {
    return { ...reply, json: undefined };
  }
}

/** One bounded request, whatever its status. Redirects are not followed. */
export async function request(
  label: string,
  url: string,
  init: RequestInit,
  timeoutMs: number,
): Promise<Reply> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    return await readReply(
      label,
      await fetch(url, { ...init, signal, redirect: "manual", cache: "no-store" }),
    );
  } catch (error) {
    if (error instanceof ProviderApiError) throw error;
    if (signal.aborted)
      throw new ProviderApiError("timeout", `${label} did not answer within ${timeoutMs / 1000} s.`);
    // Only the code is quoted: fetch's own messages can hold a header's value.
    const code = readName(fieldsOf(fieldsOf(error).cause).code);
    if (isUntrustedCertificate(code))
      throw new ProviderApiError("unavailable", `${label} could not be reached. ${UNTRUSTED_CERTIFICATE}.`);
    throw new ProviderApiError("unavailable", `${label} could not be reached${code ? ` (${code})` : ""}.`);
  }
}

/** Calls a provider's API with the source's key. A GET that succeeds must answer with JSON. */
export async function callApi(
  label: string,
  connection: ApiConnection,
  path: string,
  { method = "GET", scheme = "Bearer", accept }: CallOptions = {},
): Promise<Reply> {
  if (!/^[\x20-\x7e]+$/.test(connection.apiKey)) {
    throw new ProviderApiError("unauthorized", "The API key has characters that no key has. Enter it again.");
  }
  const headers = { authorization: `${scheme} ${connection.apiKey}`, accept: "application/json" };
  const url = connection.apiUrl.replace(/\/$/, "") + path;
  const reply = await request(label, url, { method, headers }, connection.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  if (reply.status >= 300 && !accept?.(reply)) throw refusal(label, reply, connection.apiKey);
  if (method === "GET" && reply.status < 300 && reply.json === undefined)
    throw malformed(label, "it is not JSON");
  return reply;
}
