import { Prisma } from "@/lib/db/client";
import { FORWARD_STATES, type ForwardState, undeliveredState } from "./words";

const STATES = Prisma.sql`${FORWARD_STATES}::text[]`;

/** Of the row `forward`. An app that heard only that a job was given up has not heard how it ended. */
const STILL_COUNTS = Prisma.sql`(forward.notice IS DISTINCT FROM 'job.given_up' OR forward.state <> 'delivered'
  OR (SELECT outcome = 'pending' FROM jobs WHERE (source_id, job_id) = (forward.source_id, forward.job_id)))`;

/** Of the row `job`: the worst state and the most attempts among its forwards, or NULL if it has none. */
export const JOB_FORWARDING = Prisma.sql`(
  SELECT json_build_object(
    'state', (${STATES})[min(array_position(${STATES}, forward.state))], 'attempts', max(forward.attempts))
  FROM forwards AS forward
  WHERE (forward.source_id, forward.job_id) = (job.source_id, job.job_id) AND ${STILL_COUNTS}
  HAVING count(*) > 0)`;

interface ForwardingFilter {
  forwarding?: ForwardState | "none";
  minAttempts?: number;
}

/** What a filter asks of the row `forward`, or null if it asks for no forward. */
export function wantedForward({ forwarding, minAttempts }: ForwardingFilter): Prisma.Sql | null {
  const conditions = [];
  if (forwarding && forwarding !== "none") conditions.push(Prisma.sql`forward.state = ${forwarding}`);
  // The first half is how the index on attempts is spelled.
  if (minAttempts) conditions.push(Prisma.sql`forward.attempts > 1 AND forward.attempts >= ${minAttempts}`);
  if (conditions.length === 0) return null;
  if (!undeliveredState(forwarding)) conditions.push(STILL_COUNTS);
  return Prisma.join(conditions, " AND ");
}

/** Of the row `job`. Not an anti-join, for which the planner might read every forward. */
export const NOT_FORWARDED = Prisma.sql`job.outcome <> 'pending' AND NOT job.test AND (
  SELECT true FROM forwards AS forward
  WHERE (forward.source_id, forward.job_id) = (job.source_id, job.job_id) AND ${STILL_COUNTS} LIMIT 1) IS NULL`;

/**
 * A subquery of `(created_at, seq, source_id, job_id)` for the jobs that have a matching forward, or null
 * with no filter. Join `jobs` to it by id, and order and page by its own `created_at` and `seq`: its
 * indexes then lead the scan, which is as quick for a rare state as for a common one.
 */
export function forwardedJobs(filter: ForwardingFilter): Prisma.Sql | null {
  const isWanted = wantedForward(filter);
  if (!isWanted) return null;
  return Prisma.sql`(
    SELECT DISTINCT ON (job_created_at, job_seq) job_created_at AS created_at, job_seq AS seq, source_id, job_id
    FROM forwards AS forward WHERE ${isWanted}
    ORDER BY job_created_at DESC, job_seq DESC)`;
}
