import { NIL } from "uuid";
import { Prisma, type Queryable } from "@/lib/db/client";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { BATCH_ROWS, type JobKey, type Step } from "./batch";
import { awaitedEvents, hold } from "./holds";

interface Candidate extends JobKey {
  id: string;
  rejected: boolean;
  /** Whether the walk's own condition holds for it. */
  flagged: boolean;
}

function nextDeliveries(client: Queryable, after: string | null, before: Date, flag: Prisma.Sql) {
  return client.$queryRaw<Candidate[]>`
    SELECT id, source_id AS "sourceId", job_id AS "jobId", verdict = 'rejected' AS rejected, ${flag} AS flagged
    FROM (
      SELECT id, source_id, job_id, verdict FROM deliveries
      WHERE id > ${after ?? NIL}::uuid AND id < ${firstDeliveryIdAt(before)}::uuid ORDER BY id LIMIT ${BATCH_ROWS}
    ) AS delivery ORDER BY id`;
}

/**
 * False if any is in use or has changed, as in a recovery. The walk then keeps its position, and the next
 * pass looks at this batch again.
 */
async function change(client: Queryable, action: Prisma.Sql, deliveries: Candidate[], rejected: boolean) {
  const ids = deliveries.filter((delivery) => delivery.rejected === rejected).map(({ id }) => id);
  if (ids.length === 0) return true;
  const changed = await client.$executeRaw`
    ${action} WHERE id = ANY (ARRAY(
      SELECT id FROM deliveries WHERE id = ANY (${ids}::uuid[]) AND (verdict = 'rejected') = ${rejected}
      FOR UPDATE SKIP LOCKED))`;
  return changed === ids.length;
}

const REMOVE = Prisma.sql`DELETE FROM deliveries`;
const EMPTY = Prisma.sql`UPDATE deliveries SET body = NULL`;

/** A rejected delivery is nothing without its body, so it goes whole. */
export const pruneBodies: Step = async ({ client, bodiesBefore, saved, save }) => {
  if (!bodiesBefore) return false;
  const isAwaited = Prisma.sql`verdict <> 'rejected' AND EXISTS (${awaitedEvents("delivery")})`;
  const deliveries = await nextDeliveries(client, saved.bodiesAfter, bodiesBefore, isAwaited);
  const last = deliveries.at(-1);
  if (!last) return false;

  const free = deliveries.filter(({ flagged }) => !flagged);
  await hold(
    client,
    deliveries.filter(({ flagged }) => flagged),
  );
  const isDone = [await change(client, EMPTY, free, false), await change(client, REMOVE, free, true)].every(
    Boolean,
  );
  if (isDone) await save({ bodiesAfter: last.id });
  return isDone && deliveries.length === BATCH_ROWS;
};

/** Deliveries that no job will take with it: rejected ones, unrecognized ones, and repeats for a removed job. */
export const pruneStrays: Step = async ({ client, jobsBefore, saved, save }) => {
  if (!jobsBefore) return false;
  const isStray = Prisma.sql`verdict = 'rejected' OR (
    SELECT true FROM jobs WHERE (jobs.source_id, jobs.job_id) = (delivery.source_id, delivery.job_id)) IS NULL`;
  const deliveries = await nextDeliveries(client, saved.deliveriesAfter, jobsBefore, isStray);
  const last = deliveries.at(-1);
  if (!last) return false;

  const strays = deliveries.filter(({ flagged }) => flagged);
  const isDone = [
    await change(client, REMOVE, strays, false),
    await change(client, REMOVE, strays, true),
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
      WITH old AS (
        SELECT received_at, source_id, dedupe_key, job_id FROM events
        WHERE poll_body IS NOT NULL AND received_at < ${bodiesBefore}
          AND (received_at, source_id, dedupe_key) > (${after.receivedAt}, ${after.sourceId}::int, ${after.dedupeKey})
        ORDER BY received_at, source_id, dedupe_key LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED
      ), emptied AS (
        UPDATE events SET poll_body = NULL FROM old
        WHERE (events.source_id, events.dedupe_key) = (old.source_id, old.dedupe_key)
          AND NOT EXISTS (${awaitedEvents("old")})
      )
      SELECT received_at AS "receivedAt", source_id AS "sourceId", dedupe_key AS "dedupeKey" FROM old ORDER BY 1, 2, 3`;
    after = events.at(-1) ?? after;
    return events.length === BATCH_ROWS;
  };
}
