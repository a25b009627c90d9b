import { z } from "zod";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { isoText } from "@/lib/db/iso-text";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { jobForwards } from "@/lib/forwarding/forward-list";
import { requireSource } from "@/lib/sources/cache";
import { readJobs } from "./list";
import type { JobDetail } from "./schemas";

const MAX_EVENTS = 200;
const DELIVERIES_AT_A_TIME = 100;
const MAX_REDELIVERIES = 50;
const MAX_FORWARDS = 200;
const MAX_KEY_ATTEMPTS = 10;

interface JobKey {
  sourceId: number;
  jobId: string;
}

export async function requireJob(slug: string, jobId: string) {
  const source = await requireSource(slug);
  const [job] = await readJobs([{ sourceId: source.id, jobId }]);
  if (!job) throw new AppError("not_found", `The source ${source.slug} has no job ${JSON.stringify(jobId)}.`);
  return { source, job };
}

function eventsOf({ sourceId, jobId }: JobKey) {
  return db().$queryRaw<JobDetail["events"]>`
    SELECT * FROM (
      SELECT dedupe_key AS "dedupeKey", event.raw_event AS "rawEvent", event.outcome,
        CASE WHEN delivery_id IS NULL THEN 'poll' ELSE 'webhook' END AS via,
        ${isoText("event.occurred_at")} AS "occurredAt", ${isoText("received_at")} AS "receivedAt",
        delivery_id::text AS "deliveryId", poll_body IS NOT NULL AS "hasPollReply",
        dedupe_key IS NOT DISTINCT FROM job.event_key AS decides
      FROM events AS event JOIN jobs AS job USING (source_id, job_id)
      WHERE source_id = ${sourceId} AND job_id = ${jobId}
      ORDER BY event.outcome = 'pending', received_at DESC LIMIT ${MAX_EVENTS}
    ) AS kept ORDER BY "occurredAt" NULLS FIRST, decides, "receivedAt"`;
}

async function deliveriesOf({ sourceId, jobId }: JobKey, cursor: string | undefined) {
  const before = cursor ? decodeCursor(cursor, z.guid()) : "ffffffff-ffff-ffff-ffff-ffffffffffff";
  const rows = await db().$queryRaw<JobDetail["deliveries"]>`
    SELECT id, ${isoText("received_at")} AS "receivedAt", ${isoText("occurred_at")} AS "occurredAt", verdict, reason,
      first_verdict AS "firstVerdict", ${isoText("recovered_at")} AS "recoveredAt",
      raw_event AS "rawEvent", dedupe_key AS "dedupeKey"
    FROM deliveries WHERE source_id = ${sourceId} AND job_id = ${jobId} AND id < ${before}::uuid
    ORDER BY id DESC LIMIT ${DELIVERIES_AT_A_TIME + 1}`;
  const { data, nextCursor } = toPage(rows, DELIVERIES_AT_A_TIME, (row) => row.id);
  return { deliveries: data, nextDeliveryCursor: nextCursor };
}

async function redeliveriesOf({ sourceId, jobId }: JobKey) {
  type Row = JobDetail["redeliveries"][number] & { broughtDuplicate: boolean | null };
  const rows = await db().$queryRaw<Row[]>`
    SELECT id::text, ${isoText("requested_at")} AS "requestedAt", requested_by AS "requestedBy", method, state,
      message, delivery_id AS "deliveryId", brought_duplicate AS "broughtDuplicate"
    FROM redelivery_states AS redelivery WHERE source_id = ${sourceId} AND job_id = ${jobId}
    ORDER BY redelivery.id DESC`;
  return {
    requestedDuplicates: new Set(rows.filter((row) => row.broughtDuplicate).map((row) => row.deliveryId))
      .size,
    redeliveries: rows.slice(0, MAX_REDELIVERIES).map(({ broughtDuplicate, ...row }) => row),
  };
}

async function progressOf({ sourceId, jobId }: JobKey) {
  const [progress] = await db().$queryRaw<Pick<JobDetail, "expectedAt" | "filesKeptAt" | "polling">[]>`
    SELECT ${isoText("expected_at")} AS "expectedAt",
      (SELECT ${isoText("max(kept_at)")} FROM files
       WHERE (source_id, job_id) = (job.source_id, job.job_id) AND state = 'kept' AND position IS NOT NULL)
        AS "filesKeptAt",
      (SELECT json_build_object('polls', attempts, 'lastPollAt', ${isoText("last_poll_at")}, 'lastStatus', last_status,
         'lastError', last_error, 'givenUpAt', ${isoText("given_up_at")})
       FROM polls WHERE (source_id, job_id) = (job.source_id, job.job_id)) AS polling
    FROM jobs AS job WHERE source_id = ${sourceId} AND job_id = ${jobId}`;
  return progress ?? { expectedAt: null, filesKeptAt: null, polling: null };
}

async function forwardsOf(slug: string, { sourceId, jobId }: JobKey): Promise<JobDetail["forwards"]> {
  type Row = JobDetail["forwards"][number]["keyAttempts"][number] & { forwardId: string };
  const [forwards, rows] = await Promise.all([
    jobForwards(slug, jobId, { limit: MAX_FORWARDS }),
    db().$queryRaw<Row[]>`
      SELECT forward.id::text AS "forwardId", number, ${isoText("at")} AS at, status, error, resend,
        duration_ms AS "durationMs"
      FROM (SELECT * FROM forwards WHERE source_id = ${sourceId} AND job_id = ${jobId}
            ORDER BY id DESC LIMIT ${MAX_FORWARDS}) AS forward,
      LATERAL (
        SELECT * FROM (
          SELECT number, at, status, error, resend, duration_ms, lag(error) OVER (ORDER BY number) AS error_before
          FROM forward_attempts WHERE (destination_id, forward_id) = (forward.destination_id, forward.id)
        ) AS every WHERE error IS NULL OR error IS DISTINCT FROM error_before OR number = forward.attempts
        ORDER BY number = 1 DESC, number DESC LIMIT ${MAX_KEY_ATTEMPTS}
      ) AS attempt ORDER BY number`,
  ]);
  return forwards.data.map((forward) => ({
    ...forward,
    // The two reads may lie on either side of an attempt.
    keyAttempts: rows
      .filter(({ forwardId, number }) => forwardId === forward.id && number <= forward.attempts)
      .map(({ forwardId, ...attempt }) => attempt),
  }));
}

export async function jobDetail(slug: string, jobId: string, deliveryCursor?: string): Promise<JobDetail> {
  const { source, job } = await requireJob(slug, jobId);
  const key = { sourceId: source.id, jobId };
  const [events, deliveries, redeliveries, progress, forwards] = await Promise.all([
    eventsOf(key),
    deliveriesOf(key, deliveryCursor),
    redeliveriesOf(key),
    progressOf(key),
    forwardsOf(source.slug, key),
  ]);
  return { ...job, events, ...deliveries, ...redeliveries, ...progress, forwards };
}

/** What the provider answered when this event was polled, byte for byte. */
export async function pollReply(slug: string, jobId: string, dedupeKey: string) {
  const source = await requireSource(slug);
  const event = await db().event.findFirst({
    where: { sourceId: source.id, jobId, dedupeKey },
    select: { pollBody: true },
  });
  if (!event?.pollBody) throw new AppError("not_found", "No poll's reply is kept for this event.");
  return event.pollBody;
}
