import { Prisma } from "@/lib/db/client";
import { carriedEventKey } from "./stored-event";
import type { UndeliveredState } from "./words";

export interface ResendChoice {
  destinationId?: number;
  forwarding?: UndeliveredState;
}

/**
 * A query for the forwards that a resend makes or restarts. `jobs` and `destinations` are relations with the
 * columns of those tables. With `forwarding`, it chooses the jobs' forwards in that state. Otherwise each finished
 * job's present outcome goes to the destinations that take it, and a test job only to one that is named.
 */
export function chosenForwards(
  jobs: Prisma.Sql,
  destinations: Prisma.Sql,
  { destinationId, forwarding }: ResendChoice,
): Prisma.Sql {
  const named = Prisma.sql`${destinationId ?? null}::int`;
  if (forwarding) {
    // OFFSET 0 keeps it a lookup by job, however many forwards are in that state.
    return Prisma.sql`
      SELECT DISTINCT forward.destination_id, job.source_id, job.job_id, job.created_at, job.seq, forward.event_key,
        forward.notice, forward.noticed_at
      FROM ${jobs} AS job
      CROSS JOIN LATERAL (
        SELECT * FROM forwards WHERE (source_id, job_id) = (job.source_id, job.job_id) OFFSET 0) AS forward
      JOIN ${destinations} AS destination ON destination.id = forward.destination_id
      WHERE forward.state = ${forwarding} AND (${named} IS NULL OR destination.id = ${named})`;
  }
  return Prisma.sql`
    SELECT DISTINCT destination.id AS destination_id, job.source_id, job.job_id, job.created_at, job.seq,
      job.outcome_key AS event_key, NULL::text AS notice, NULL::timestamptz AS noticed_at
    FROM ${jobs} AS job JOIN ${destinations} AS destination ON CASE WHEN ${named} IS NULL
      THEN NOT job.test
        AND takes_forward(destination.source_ids, destination.outcomes, destination.events, job.source_id, job.outcome)
      ELSE destination.id = ${named} END
    WHERE job.outcome_key IS NOT NULL`;
}

/** Whether the event of the row `forward` has been erased. Content that is kept for a waiting forward still goes. */
export const isErased = (forward: string) =>
  Prisma.raw(`coalesce((
  SELECT CASE WHEN ${forward}.notice = 'job.given_up' THEN erased.metadata IS NULL
    ELSE stored.poll_body IS NULL AND (SELECT body IS NULL FROM deliveries WHERE id = stored.delivery_id) IS NOT FALSE END
  FROM jobs AS erased
  LEFT JOIN events AS stored ON (stored.source_id, stored.dedupe_key) = (erased.source_id, ${carriedEventKey(forward, "erased")})
  WHERE (erased.source_id, erased.job_id) = (${forward}.source_id, ${forward}.job_id) AND erased.erased_at IS NOT NULL
), false)`);
