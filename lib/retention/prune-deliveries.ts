import { NIL } from "uuid";
import { Prisma, type Queryable } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { BATCH_ROWS, type Step } from "./batch";
import { hasUndeliveredForward, hold } from "./holds";

interface Candidate extends JobKey {
  id: string;
  rejected: boolean;
}

/** A subquery for a walk's next batch of deliveries. */
const batchBetween = (afterId: string | null, before: Date) => Prisma.sql`(
  SELECT id, source_id, job_id, verdict = 'rejected' AS rejected FROM deliveries
  WHERE id > ${afterId ?? NIL}::uuid AND id < ${firstDeliveryIdAt(before)}::uuid ORDER BY id LIMIT ${BATCH_ROWS})`;

const idsOf = (deliveries: Candidate[], rejected: boolean) =>
  deliveries.filter((delivery) => delivery.rejected === rejected).map(({ id }) => id);

/**
 * False if any is in use or has changed, as in a recovery. The walk then keeps its position, and the next
 * pass looks at this batch again.
 */
async function remove(client: Queryable, deliveries: Candidate[], { rejected }: { rejected: boolean }) {
  const ids = idsOf(deliveries, rejected);
  if (ids.length === 0) return true;
  const removed = await client.$executeRaw`
    DELETE FROM deliveries WHERE id = ANY (ARRAY(
      SELECT id FROM deliveries WHERE id = ANY (${ids}::uuid[]) AND (verdict = 'rejected') = ${rejected}
      FOR UPDATE SKIP LOCKED))`;
  return removed === ids.length;
}

/** Of those that are not rejected. It answers as `remove` does. */
async function emptyBodies(client: Queryable, deliveries: Candidate[]) {
  const ids = idsOf(deliveries, false);
  if (ids.length === 0) return true;
  const emptied = await client.$executeRaw`
    UPDATE deliveries SET body = NULL, query = NULL WHERE id = ANY (ARRAY(
      SELECT id FROM deliveries WHERE id = ANY (${ids}::uuid[]) AND verdict <> 'rejected' FOR UPDATE SKIP LOCKED))`;
  return emptied === ids.length;
}

/** A rejected delivery is nothing without its body, so it goes whole. */
export const pruneBodies: Step = async ({ client, bodiesBefore, saved, save }) => {
  if (!bodiesBefore) return false;
  const deliveries = await client.$queryRaw<(Candidate & { awaited: boolean })[]>`
    SELECT id, source_id AS "sourceId", job_id AS "jobId", rejected, NOT rejected AND ${hasUndeliveredForward("delivery")} AS awaited
    FROM ${batchBetween(saved.bodiesAfter, bodiesBefore)} AS delivery ORDER BY id`;
  const last = deliveries.at(-1);
  if (!last) return false;

  const awaited = deliveries.filter((delivery) => delivery.awaited);
  const free = deliveries.filter((delivery) => !delivery.awaited);
  await hold(client, awaited);
  const isDone = [await emptyBodies(client, free), await remove(client, free, { rejected: true })].every(
    Boolean,
  );
  if (isDone) await save({ bodiesAfter: last.id });
  return isDone && deliveries.length === BATCH_ROWS;
};

/** Deliveries that no job will take with it: rejected ones, unrecognized ones, and repeats for a removed job. */
export const pruneStrays: Step = async ({ client, jobsBefore, saved, save }) => {
  if (!jobsBefore) return false;
  const deliveries = await client.$queryRaw<(Candidate & { stray: boolean })[]>`
    SELECT id, source_id AS "sourceId", job_id AS "jobId", rejected, rejected OR (
      SELECT true FROM jobs WHERE (source_id, job_id) = (delivery.source_id, delivery.job_id)) IS NULL AS stray
    FROM ${batchBetween(saved.deliveriesAfter, jobsBefore)} AS delivery ORDER BY id`;
  const last = deliveries.at(-1);
  if (!last) return false;

  const strays = deliveries.filter(({ stray }) => stray);
  const isDone = [
    await remove(client, strays, { rejected: false }),
    await remove(client, strays, { rejected: true }),
  ].every(Boolean);
  if (isDone) await save({ deliveriesAfter: last.id });
  return isDone && deliveries.length === BATCH_ROWS;
};

/** Their index holds only the replies that are still there, so this walk needs no saved position. */
export function prunePollReplies(): Step {
  let after = { receivedAt: new Date(0), sourceId: 0, dedupeKey: "" };
  return async ({ client, bodiesBefore }) => {
    if (!bodiesBefore) return false;
    const events = await client.$queryRaw<(typeof after)[]>`
      WITH old_event AS (
        SELECT received_at, source_id, dedupe_key, job_id FROM events
        WHERE poll_body IS NOT NULL AND received_at < ${bodiesBefore}
          AND (received_at, source_id, dedupe_key) > (${after.receivedAt}, ${after.sourceId}::int, ${after.dedupeKey})
        ORDER BY received_at, source_id, dedupe_key LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED
      ), emptied AS (
        UPDATE events SET poll_body = NULL FROM old_event
        WHERE (events.source_id, events.dedupe_key) = (old_event.source_id, old_event.dedupe_key)
          AND NOT ${hasUndeliveredForward("old_event")}
      )
      SELECT received_at AS "receivedAt", source_id AS "sourceId", dedupe_key AS "dedupeKey"
      FROM old_event ORDER BY 1, 2, 3`;
    after = events.at(-1) ?? after;
    return events.length === BATCH_ROWS;
  };
}
