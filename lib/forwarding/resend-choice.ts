import { Prisma } from "@/lib/db/client";
import { takes } from "./queue-sql";
import type { UndeliveredState } from "./words";

export interface JobKey {
  sourceId: number;
  jobId: string;
}

export interface ResendChoice {
  destinationId?: number;
  forwarding?: UndeliveredState;
}

/** A query for these rows of `jobs`, under the name `job`. */
export const namedJobs = (jobs: JobKey[]) => Prisma.sql`
  SELECT job.* FROM unnest(${jobs.map((job) => job.sourceId)}::int[], ${jobs.map((job) => job.jobId)}::text[])
    AS wanted (source_id, job_id)
  JOIN jobs AS job ON (job.source_id, job.job_id) = (wanted.source_id, wanted.job_id COLLATE "C")`;

/**
 * A query for the forwards that a resend makes or restarts, given the relations `job` and `destination`.
 * With `forwarding`, those are the jobs' forwards in that state. Otherwise each finished job's present outcome
 * goes to the destinations that take it, and a test job only to one that is named.
 */
export function chosenForwards({ destinationId, forwarding }: ResendChoice): Prisma.Sql {
  const columns = Prisma.raw(
    "destination.id AS destination_id, job.source_id, job.job_id, job.created_at, job.seq",
  );
  const isNamed = destinationId === undefined ? null : Prisma.sql`destination.id = ${destinationId}`;
  if (forwarding) {
    // OFFSET 0 keeps it a lookup by job, however many forwards are in that state.
    return Prisma.sql`
      SELECT DISTINCT ${columns}, own.event_key FROM job
      CROSS JOIN LATERAL (SELECT * FROM forwards WHERE (source_id, job_id) = (job.source_id, job.job_id) OFFSET 0) AS own
      JOIN destination ON destination.id = own.destination_id AND ${isNamed ?? Prisma.raw("true")}
      WHERE own.state = ${forwarding}`;
  }
  return Prisma.sql`
    SELECT DISTINCT ${columns}, job.outcome_key AS event_key FROM job
    JOIN destination ON ${isNamed ?? Prisma.raw(`NOT job.test AND ${takes("job.source_id", "job.outcome")}`)}
    WHERE job.outcome_key IS NOT NULL`;
}

/** Whether the row `alias` names an event of an erased job. Content that is kept for a waiting forward still goes. */
export const isErased = (alias: string) =>
  Prisma.raw(`coalesce((
    SELECT stored.poll_body IS NULL AND (SELECT body IS NULL FROM deliveries WHERE id = stored.delivery_id) IS NOT FALSE
    FROM jobs AS erased
    LEFT JOIN events AS stored ON (stored.source_id, stored.dedupe_key) = (erased.source_id, ${alias}.event_key)
    WHERE (erased.source_id, erased.job_id) = (${alias}.source_id, ${alias}.job_id) AND erased.erased_at IS NOT NULL
  ), false)`);
