import { validate as isUuid } from "uuid";
import { AppError } from "@/lib/common/errors";
import type { Reason, Verdict } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import type { WebhookRequest } from "@/lib/providers/types";
import { sourceNamed } from "@/lib/sources/cache";
import { type Source, UNKNOWN_SOURCE_ID } from "@/lib/sources/source";
import type { DeliveryRow } from "./schemas";

export interface StoredSummary {
  id: string;
  sourceId: number;
  sentTo: string | null;
  receivedAt: Date;
  verdict: Verdict;
  reason: Reason | null;
  jobId: string | null;
  rawEvent: string | null;
  bodySize: number;
  storedSize: number | null;
  test: boolean;
  firstVerdict: Verdict | null;
  firstReason: Reason | null;
  recoveredAt: Date | null;
}

export interface StoredDelivery extends StoredSummary {
  headers: string;
  query: string | null;
  body: Uint8Array<ArrayBuffer> | null;
}

export const SUMMARY_COLUMNS = Prisma.sql`
  id, source_id AS "sourceId", sent_to AS "sentTo", received_at AS "receivedAt", verdict, reason,
  job_id AS "jobId", raw_event AS "rawEvent", body_size AS "bodySize", octet_length(body) AS "storedSize", test,
  first_verdict AS "firstVerdict", first_reason AS "firstReason", recovered_at AS "recoveredAt"`;

/** `body` may be limited to a rejected delivery's, for a caller that only diagnoses. */
export async function requireDelivery(
  id: string,
  body: "always" | "if rejected" = "always",
): Promise<StoredDelivery> {
  const [delivery] = isUuid(id)
    ? await db().$queryRaw<StoredDelivery[]>`
        SELECT ${SUMMARY_COLUMNS}, headers, query,
          CASE WHEN ${body === "always"} OR verdict = 'rejected' THEN body END AS body
        FROM deliveries WHERE id = ${id}::uuid`
    : [];
  if (!delivery)
    throw new AppError("not_found", "There is no such delivery. It may have been evicted or removed.");
  return delivery;
}

/** Null once retention has removed the body. */
export function requestOf({ headers, body, receivedAt }: StoredDelivery): WebhookRequest | null {
  if (!body) return null;
  return {
    headers: JSON.parse(headers),
    body: Buffer.from(body.buffer, body.byteOffset, body.length),
    receivedAt,
  };
}

/** For a delivery sent to an unknown slug, the source that has taken that slug since. */
export function sourceToday({ sourceId, sentTo }: StoredSummary, sources: Source[]): Source | undefined {
  return sourceId === UNKNOWN_SOURCE_ID
    ? sourceNamed(sources, sentTo ?? "")
    : sources.find(({ id }) => id === sourceId);
}

export function slugOf(sourceId: number, sources: Source[]): string | null {
  return sources.find(({ id }) => id === sourceId)?.slug ?? null;
}

export function toRow({ id, sourceId, ...summary }: StoredSummary, sources: Source[]): DeliveryRow {
  return {
    id,
    source: slugOf(sourceId, sources),
    ...summary,
    receivedAt: summary.receivedAt.toISOString(),
    recoveredAt: summary.recoveredAt?.toISOString() ?? null,
  };
}
