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

function readUrls(urls: unknown, apiUrl: string): URL[] {
  return listOf(urls)
    .slice(0, MAX_OUTPUTS / 2)
    .flatMap((value) => readUrl(value, apiUrl) ?? []);
}

/** Pre-signed links first, since they need no key; then the keyed ones, which outlast them. */
function readOutputs(data: Fields, apiUrl: string): Output[] {
  const expiresAt = readTime(data.expires_at)?.toISOString() ?? null;
  return [
    ...readUrls(data.urls, apiUrl).map(
      (url): Output => ({ url: url.href, kind: "video", expiresAt, needsKey: false }),
    ),
    ...readUrls(data.unsigned_urls, apiUrl).map(
      (url): Output => ({
        url: url.href,
        kind: "video",
        expiresAt: null,
        needsKey: url.origin === apiUrl || OWN_ORIGINS.has(url.origin),
      }),
    ),
  ];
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
