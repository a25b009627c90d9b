import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { readMediaType } from "@/lib/common/media-type";
import { settings } from "@/lib/common/settings";
import { asSentence } from "@/lib/common/text";
import { LINK_LOCAL_REFUSAL, PrivateAddress, type Reach, RefusedAddress } from "@/lib/http/address-guard";
import { failureOf, headerOf, openStream } from "@/lib/http/client";
import { retryAfterSeconds } from "@/lib/http/retry-after";
import { readUrl } from "@/lib/providers/shared/outputs";
import type { Link } from "@/lib/providers/types";
import { apiConnection, type Source } from "@/lib/sources/source";
import { CopyFailure } from "./policy";

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** A store may serve an object as it was uploaded, whatever was asked for. */
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

export interface Download {
  body: Readable;
  contentType?: string;
  bytes?: number;
}

export function reachFor({ hostname, port, protocol }: URL, listed = settings().privateFileHosts): Reach {
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  return listed.includes(hostname) || listed.includes(withPort) ? "private too" : "public";
}

function keyHeaders(source: Source, url: URL): Record<string, string> {
  const connection = apiConnection(source);
  if (!connection) throw new CopyFailure("passing", `It needs the API key of the source ${source.slug}.`);
  const headers = source.provider.api?.downloadHeaders?.(connection, url);
  if (!headers)
    throw new CopyFailure(
      "refused",
      `The API key is not sent to ${url.host}, since it was not entered for that link.`,
    );
  return headers;
}

function explainNoAnswer(error: Error, { host }: URL): CopyFailure {
  if (error instanceof PrivateAddress) {
    return new CopyFailure(
      "refused",
      `${host} is a private address. To copy from it, add it to LANDFALL_FILES_PRIVATE_HOSTS.`,
    );
  }
  if (error instanceof RefusedAddress)
    return new CopyFailure("refused", `Not fetched from ${host}: ${LINK_LOCAL_REFUSAL}.`);
  return new CopyFailure("passing", `${host} could not be reached. ${asSentence(failureOf(error).message)}`);
}

function explainRefusal(
  reply: Awaited<ReturnType<typeof openStream>>,
  { host }: URL,
  hadKey: boolean,
): CopyFailure {
  const status = reply.statusCode;
  if (hadKey && status === 401) return new CopyFailure("passing", `${host} refused the source's API key.`);
  const mayPass = status >= 500 || [407, 408, 409, 425, 429].includes(status);
  const asked = retryAfterSeconds(headerOf(reply, "retry-after"));
  return new CopyFailure(mayPass ? "passing" : "dead_link", `${host} answered ${status}.`, asked);
}

/** Follows a link to its file. Each address on the way is checked, and the key stays at the link's own origin. */
export async function download(source: Source, link: Link, signal: AbortSignal): Promise<Download> {
  let url = new URL(link.url);
  let headers = link.needsKey ? keyHeaders(source, url) : undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await openStream(url, {
      headers,
      timeoutMs: TIMEOUT_MS,
      signal,
      reach: reachFor(url),
    }).catch((error) => {
      throw explainNoAnswer(error, url);
    });
    if (reply.statusCode === 200) {
      const decoder = DECODERS.get(headerOf(reply, "content-encoding")?.toLowerCase() ?? "");
      const length = decoder ? undefined : headerOf(reply, "content-length");
      return {
        body: decoder ? pipeline(reply.body, decoder(), () => {}) : reply.body,
        contentType: readMediaType(headerOf(reply, "content-type")),
        bytes: length === undefined ? undefined : Number(length),
      };
    }
    reply.body.destroy();
    const next = REDIRECTS.includes(reply.statusCode) && readUrl(headerOf(reply, "location"), url.href);
    if (!next) throw explainRefusal(reply, url, headers !== undefined);
    if (next.origin !== url.origin) headers = undefined;
    url = next;
  }
  throw new CopyFailure("dead_link", `The link redirects more than ${MAX_REDIRECTS} times.`);
}
