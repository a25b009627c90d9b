import { z } from "zod";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { isoText } from "@/lib/db/iso-text";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { requireSource } from "@/lib/sources/cache";
import { readJobs } from "./list";
import type { JobDetail } from "./schemas";

const MAX_EVENTS = 200;
const DELIVERIES_AT_A_TIME = 100;
const MAX_REDELIVERIES = 50;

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
      first_verdict AS "firstVerdict", raw_event AS "rawEvent", dedupe_key AS "dedupeKey"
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

export async function jobDetail(slug: string, jobId: string, deliveryCursor?: string): Promise<JobDetail> {
  const { source, job } = await requireJob(slug, jobId);
  const key = { sourceId: source.id, jobId };
  const [events, deliveries, redeliveries] = await Promise.all([
    eventsOf(key),
    deliveriesOf(key, deliveryCursor),
    redeliveriesOf(key),
  ]);
  return { ...job, events, ...deliveries, ...redeliveries };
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
