import pLimit from "p-limit";
import type { TerminalOutcome } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { FILES_OF_JOB, type FileOfJob } from "@/lib/files/shown-outputs";
import { JOB_ESTIMATE } from "@/lib/prices/estimate";
import type { JobError, Output } from "@/lib/providers/types";
import { webhookIdOf } from "./sign";

/** A larger body is left out of a batch, and read only when its turn comes. */
const MAX_BATCHED_BODY_BYTES = 32 * 1024;

/** An event that set an outcome, with what its job's row holds. Empty fields are absent. */
export interface StoredEvent {
  webhookId: string;
  sourceId: number;
  jobId: string;
  eventKey: string;
  outcome: TerminalOutcome;
  rawEvent: string;
  /** Milliseconds since 1970, like `receivedAt`. */
  occurredAt?: number;
  receivedAt: number;
  polled?: true;
  /** The job's details are no longer those of this outcome: it has another by now, or is gone. */
  superseded?: true;
  /** The delivery's headers, of a superseded event only. */
  headers?: string;
  degraded?: true;
  overflow?: true;
  test?: true;
  model?: string;
  costUsd?: number;
  outputs?: Output[];
  files?: FileOfJob[];
  revision?: number;
  prompt?: string;
  estimatedUsd?: number;
  durationSeconds?: number;
  queuedSeconds?: number;
  error?: JobError | null;
  /** JSON text. */
  metadata?: string;
  /** Absent once the body has been pruned or erased. */
  bodyBytes?: number;
  body?: Buffer;
}

/** Each field's SQL, from the rows that `packEvents` joins. */
const FIELDS = {
  sourceId: "chosen.source_id",
  jobId: "chosen.job_id",
  eventKey: "chosen.event_key",
  outcome: "event.outcome",
  rawEvent: "event.raw_event",
  occurredAt: "round(date_part('epoch', event.occurred_at) * 1000)",
  receivedAt: "round(date_part('epoch', event.received_at) * 1000)",
  polled: "nullif(event.delivery_id IS NULL, false)",
  superseded: "nullif(job.outcome IS DISTINCT FROM event.outcome, false)",
  headers: "CASE WHEN job.outcome IS DISTINCT FROM event.outcome THEN delivery.headers END",
  degraded: "nullif(job.degraded, false)",
  overflow: "nullif(job.overflow, false)",
  test: "nullif(job.test, false)",
  model: "job.model",
  costUsd: "job.cost_usd",
  outputs: "job.outputs",
  files: FILES_OF_JOB,
  revision: "job.revision",
  prompt: "job.prompt",
  estimatedUsd: JOB_ESTIMATE,
  durationSeconds: "job.duration_seconds",
  queuedSeconds: "seconds_between(job.submitted_at, job.started_at)",
  error: "job.error",
  metadata: "job.metadata::text",
  bodyBytes: "coalesce(octet_length(event.poll_body), octet_length(delivery.body))",
} satisfies Record<Exclude<keyof StoredEvent, "webhookId" | "body">, string>;

export interface PackedEvents {
  uid: string;
  events: string | null;
  bodies: Uint8Array | null;
}

export const PACKED_EVENTS = "uid text, events text, bodies bytea";

/**
 * SQL for the `PackedEvents` of a query that gives `source_id`, `job_id`, `event_key`, their order as `turn`,
 * and JSON as `extra`. One row for the batch costs the driver far less than one for each event.
 */
export const packEvents = (query: string) => `
  SELECT (SELECT uid::text FROM installation),
    json_strip_nulls(json_agg(fields ORDER BY chosen.turn))::text AS events,
    string_agg(CASE WHEN "bodyBytes" <= ${MAX_BATCHED_BODY_BYTES}
      THEN coalesce(event.poll_body, delivery.body) END, '' ORDER BY chosen.turn) AS bodies
  FROM (${query}) AS chosen
  -- Each LIMIT keeps a join a lookup by key, even in a plan that was made while the tables were small.
  CROSS JOIN LATERAL (
    SELECT * FROM events WHERE (source_id, dedupe_key) = (chosen.source_id, chosen.event_key) LIMIT 1) AS event
  LEFT JOIN LATERAL (
    SELECT * FROM jobs WHERE (source_id, job_id) = (chosen.source_id, chosen.job_id) LIMIT 1) AS job ON true
  LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE id = event.delivery_id LIMIT 1) AS delivery ON true,
  LATERAL (SELECT chosen.extra, ${Object.entries(FIELDS).map(([name, sql]) => `${sql} AS "${name}"`)}) AS fields`;

export function unpackEvents<Extra>([packed]: PackedEvents[]): (StoredEvent & { extra: Extra })[] {
  if (!packed?.events) return [];
  const events: (StoredEvent & { extra: Extra })[] = JSON.parse(packed.events);
  const bodies = Buffer.from(packed.bodies ?? []);
  let offset = 0;
  for (const event of events) {
    event.webhookId = webhookIdOf(packed.uid, event.sourceId, event.eventKey);
    if (event.bodyBytes === undefined || event.bodyBytes > MAX_BATCHED_BODY_BYTES) continue;
    event.body = bodies.subarray(offset, offset + event.bodyBytes);
    offset += event.bodyBytes;
  }
  return events;
}

/** The bytes that `providerBody` has yet to read. */
export function unreadBytes(event: StoredEvent): number {
  return event.body ? 0 : (event.bodyBytes ?? 0);
}

/** On its way through the driver a body takes several times its size. */
const oneAtATime = pLimit(1);

export async function providerBody(event: StoredEvent): Promise<Buffer | undefined> {
  if (unreadBytes(event) === 0) return event.body;
  const [row] = await oneAtATime(
    () => db().$queryRaw<{ body: string | null }[]>`
      SELECT encode(coalesce(event.poll_body, delivery.body), 'base64') AS body
      FROM events AS event LEFT JOIN deliveries AS delivery ON delivery.id = event.delivery_id
      WHERE event.source_id = ${event.sourceId} AND event.dedupe_key = ${event.eventKey}`,
  );
  return row?.body ? Buffer.from(row.body, "base64") : undefined;
}
