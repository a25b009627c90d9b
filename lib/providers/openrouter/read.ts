import { meaningOf, readEvent } from "../shared/events";
import { type Fields, fieldsOf, listOf, readCost, readError, readName, readTime } from "../shared/fields";
import { MAX_OUTPUTS, readUrl } from "../shared/outputs";
import type { EventMeaning, HeaderMap, JobDetails, Output, Reading, SourceConfig } from "../types";

export const DEFAULT_URL = "https://openrouter.ai";
export const OWN_ORIGINS = new Set([DEFAULT_URL, "https://eu.openrouter.ai", "https://us.openrouter.ai"]);

export const TERMINAL_STATUSES = new Map<string, EventMeaning>([
  ["completed", "completed"],
  ["failed", "failed"],
  ["cancelled", "canceled"],
  ["expired", "expired"],
]);

export const EVENTS = new Map(
  ["video.generation", "batch"].flatMap((family) =>
    [...TERMINAL_STATUSES].map(([status, meaning]) => [`${family}.${status}`, meaning] as const),
  ),
);

/** The value of OpenRouter's idempotency header, which is not signed and so is not read. */
export const dedupeKeyOf = (jobId: string, status: string) => `${jobId}-${status}`;

/** A video has up to two links. The pre-signed one comes first, since it needs no key; the other outlasts it. */
function readOutputs(data: Fields, apiUrl: string): Output[] {
  const expiresAt = readTime(data.expires_at)?.toISOString() ?? null;
  const [signedUrls, unsignedUrls] = [listOf(data.urls), listOf(data.unsigned_urls)];
  const length = Math.min(Math.max(signedUrls.length, unsignedUrls.length), MAX_OUTPUTS);
  return Array.from({ length }, (_, index): Output[] => {
    const signed = readUrl(signedUrls[index], apiUrl);
    const unsigned = readUrl(unsignedUrls[index], apiUrl);
    const alternate = unsigned
      ? { url: unsigned.href, needsKey: unsigned.origin === apiUrl || OWN_ORIGINS.has(unsigned.origin) }
      : undefined;
    if (signed) return [{ url: signed.href, kind: "video", expiresAt, needsKey: false, alternate }];
    return alternate ? [{ ...alternate, kind: "video", expiresAt: null }] : [];
  }).flat();
}

export function readDetails(data: Fields, apiUrl: string): JobDetails {
  return {
    model: readName(data.model),
    outputs: readOutputs(data, apiUrl),
    error: readError(data.error),
    costUsd: readCost(fieldsOf(data.usage).cost),
  };
}

export function read(json: unknown, _headers: HeaderMap, source: SourceConfig): Reading {
  const body = fieldsOf(json);
  const data = fieldsOf(body.data);
  return readEvent(
    { name: body.type, id: data.id, meaning: meaningOf(EVENTS, body.type) },
    (jobId, type) => ({
      kind: type.startsWith("batch.") ? "batch" : "video",
      dedupeKey: dedupeKeyOf(jobId, type.slice(type.lastIndexOf(".") + 1)),
      occurredAt: readTime(body.created_at),
      ...readDetails(data, source.apiUrl ?? DEFAULT_URL),
    }),
  );
}
