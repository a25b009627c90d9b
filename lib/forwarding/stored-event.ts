import pLimit from "p-limit";
import type { Outcome } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { JOB_QUEUED_SECONDS } from "@/lib/db/queue-time";
import { FILES_OF_JOB, type FileOfJob } from "@/lib/files/shown-outputs";
import { JOB_ESTIMATE } from "@/lib/prices/estimate";
import type { JobError, Output } from "@/lib/providers/types";
import { JOB_REVISION } from "./revision";
import { webhookIdOf } from "./sign";
import type { NoticeType } from "./words";

/** A larger body is left out of a batch, and read only when its turn comes. */
const MAX_BATCHED_BODY_BYTES = 32 * 1024;

/**
 * An event that set an outcome, with what its job's row holds. Empty fields are absent. An update comes with the
 * event of its job's present outcome, and a job that was given up with none.
 */
export interface StoredEvent {
  webhookId: string;
  sourceId: number;
  jobId: string;
  notice?: { type: NoticeType; key: string; at: number };
  eventKey: string;
  outcome: Outcome;
  rawEvent?: string;
  /** Milliseconds since 1970, like the other times. */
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
  erased?: true;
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

const milliseconds = (time: string) => `round(date_part('epoch', ${time}) * 1000)`;
const OUTCOME = "coalesce(event.outcome, 'pending')";

/** Each field's SQL, from the rows that `packEvents` joins. */
const FIELDS = {
  sourceId: "chosen.source_id",
  jobId: "chosen.job_id",
  notice: `CASE WHEN chosen.notice IS NOT NULL THEN
    json_build_object('type', chosen.notice, 'key', chosen.event_key, 'at', ${milliseconds("chosen.noticed_at")}) END`,
  eventKey: "coalesce(event.dedupe_key, chosen.event_key)",
  outcome: OUTCOME,
  rawEvent: "event.raw_event",
  occurredAt: milliseconds("event.occurred_at"),
  receivedAt: milliseconds("coalesce(event.received_at, chosen.noticed_at)"),
  polled: "nullif(event.delivery_id IS NULL, false)",
  superseded: `nullif(job.outcome IS DISTINCT FROM ${OUTCOME}, false)`,
  headers: "CASE WHEN job.outcome IS DISTINCT FROM event.outcome THEN delivery.headers END",
  degraded: "nullif(job.degraded, false)",
  overflow: "nullif(job.overflow, false)",
  test: "nullif(job.test, false)",
  erased: "nullif(job.erased_at IS NOT NULL, false)",
  model: "job.model",
  costUsd: "job.cost_usd",
  outputs: "job.outputs",
  files: FILES_OF_JOB,
  revision: JOB_REVISION,
  prompt: "job.prompt",
  estimatedUsd: JOB_ESTIMATE,
  durationSeconds: "job.duration_seconds",
  queuedSeconds: JOB_QUEUED_SECONDS,
  error: "job.error",
  metadata: "job.metadata::text",
  bodyBytes: "coalesce(octet_length(event.poll_body), octet_length(delivery.body))",
} satisfies Record<Exclude<keyof StoredEvent, "webhookId" | "body">, string>;

/** SQL for the dedupe key of the event whose outcome and body a forward carries. */
export const carriedEventKey = (forward: string, job: string) =>
  `CASE WHEN ${forward}.notice = 'job.updated' THEN ${job}.outcome_key ELSE ${forward}.event_key END`;

export interface PackedEvents {
  uid: string;
  events: string | null;
  bodies: Uint8Array | null;
}

export const PACKED_EVENTS = "uid text, events text, bodies bytea";

/**
 * SQL for the `PackedEvents` of a query that gives `source_id`, `job_id`, `event_key`, `notice`, `noticed_at`, their
 * order as `turn`, and JSON as `extra`. One row for the batch costs the driver far less than one for each event.
 * Being one statement, it reads each job's revision in the same snapshot as its content.
 */
export const packEvents = (query: string) => `
  SELECT (SELECT uid::text FROM installation),
    json_strip_nulls(json_agg(fields ORDER BY chosen.turn))::text AS events,
    string_agg(CASE WHEN "bodyBytes" <= ${MAX_BATCHED_BODY_BYTES}
      THEN coalesce(event.poll_body, delivery.body) END, '' ORDER BY chosen.turn) AS bodies
  FROM (${query}) AS chosen
  -- Each LIMIT keeps a join a lookup by key, even in a plan that was made while the tables were small.
  LEFT JOIN LATERAL (
    SELECT * FROM jobs WHERE (source_id, job_id) = (chosen.source_id, chosen.job_id) LIMIT 1) AS job ON true
  LEFT JOIN LATERAL (
    SELECT * FROM events WHERE (source_id, dedupe_key) = (chosen.source_id, ${carriedEventKey("chosen", "job")}) LIMIT 1
  ) AS event ON true
  LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE id = event.delivery_id LIMIT 1) AS delivery ON true,
  LATERAL (SELECT chosen.extra, ${Object.entries(FIELDS).map(([name, sql]) => `${sql} AS "${name}"`)}) AS fields
  WHERE event.outcome IS NOT NULL OR chosen.notice IS NOT NULL`;

export function unpackEvents<Extra>([packed]: PackedEvents[]): (StoredEvent & { extra: Extra })[] {
  if (!packed?.events) return [];
  const events: (StoredEvent & { extra: Extra })[] = JSON.parse(packed.events);
  const bodies = Buffer.from(packed.bodies ?? []);
  let offset = 0;
  for (const event of events) {
    event.webhookId = webhookIdOf(packed.uid, event.sourceId, event.notice?.key ?? event.eventKey);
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
