import { NIL } from "uuid";
import type { Reason } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { type Source, UNKNOWN_SOURCE_ID } from "@/lib/sources/source";

/** An older delivery is history, and stays on the Rejected page. */
const RECENT_MS = 24 * 3_600_000;
/** Of each source and verdict, so that a flood of settled ones cannot slow the Overview. */
const NEWEST_EXAMINED = 10_000;

export const PROBLEM_VERDICTS = ["rejected", "unrecognized"] as const;

/**
 * A condition on rows of `deliveries` with this source and verdict: they are recent, no test, not dismissed
 * and not settled. The Overview's counts and the list that they link to share it.
 */
export const needsAttention = (sourceId: Prisma.Sql, verdict: Prisma.Sql, sources: Source[]) => Prisma.sql`
  NOT test AND id >= ${firstDeliveryIdAt(new Date(Date.now() - RECENT_MS))}::uuid
  AND id > coalesce((
    SELECT id ${deliveriesInOrder({ sourceId, verdict, first: "newest" })}
    OFFSET ${NEWEST_EXAMINED} LIMIT 1), ${NIL}::uuid)
  AND received_at > coalesce((
    SELECT newest_at FROM dismissals WHERE concern_id = ${verdict} || ':' || ${sourceId}), '-infinity')
  -- Settled: the job has an outcome, and has been heard of since. A recovered event keeps the time that it was sent.
  AND (
    SELECT true FROM jobs AS job
    WHERE job.source_id = ANY (CASE ${sourceId} WHEN ${UNKNOWN_SOURCE_ID}::int
        THEN ${sources.map(({ id }) => id)}::int[] ELSE ARRAY[${sourceId}] END)
      AND job.job_id = deliveries.job_id AND job.outcome <> 'pending'
      AND (job.updated_at >= deliveries.received_at OR deliveries.received_at <= (
        SELECT recovered_at FROM deliveries AS recovered WHERE recovered.id = (
          SELECT delivery_id FROM events WHERE (source_id, dedupe_key) = (job.source_id, job.event_key))))
    LIMIT 1) IS NULL`;

interface Unsettled {
  sourceId: number;
  verdict: (typeof PROBLEM_VERDICTS)[number];
  count: number;
  reasons: Reason[];
  newestAt: Date;
}

/** The deliveries that need attention, counted up to `limit` for each source and verdict. */
export function countUnsettled(sources: Source[], limit: number): Promise<Unsettled[]> {
  const [sourceId, verdict] = [Prisma.sql`wanted_source`, Prisma.sql`wanted_verdict`];
  const where = needsAttention(sourceId, verdict, sources);
  return db().$queryRaw`
    SELECT wanted_source AS "sourceId", wanted_verdict AS verdict, count(*)::int,
      array_agg(DISTINCT reason::text) AS reasons, max(received_at) AS "newestAt"
    FROM unnest(${[UNKNOWN_SOURCE_ID, ...sources.map(({ id }) => id)]}::int[]) AS wanted_source,
      unnest(${PROBLEM_VERDICTS}::text[]) AS wanted_verdict, LATERAL (
        SELECT reason, received_at ${deliveriesInOrder({ sourceId, verdict, where, first: "newest" })}
        LIMIT ${limit}) AS unsettled
    GROUP BY 1, 2 ORDER BY "newestAt" DESC`;
}
